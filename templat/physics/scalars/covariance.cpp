// One small GEMM for each row of the lattice, since no rank splits a row. The products are then added exactly.

#include "templat/physics/scalars/covariance.hpp"

#include "templat/lattice/lattice.hpp"
#include "templat/linalg/gemm.hpp"
#include "templat/parallel/exact_sum.hpp"
#include "templat/tuning/launchers.hpp"

namespace templat::detail {
namespace {

constexpr std::int64_t most_scratch_bytes = on_gpu ? 128 << 20 : 4 << 20;

/// Writes (row, field, site) from the row `first_row` of this rank on.
template <typename T>
struct TakeFluctuations {
  const T* phi;
  std::int64_t field_stride;
  Index<3> strides;
  std::int64_t rows_in_plane;
  std::int64_t first_row;
  const double* means;
  double* fluctuations;
  Index<3> packed_strides;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Index<3>& index) const {
    const std::int64_t row = first_row + index[0];
    const std::int64_t offset = offset_of<3>({row / rows_in_plane, row % rows_in_plane, index[2]}, strides);
    fluctuations[offset_of(index, packed_strides)] = phi[index[1] * field_stride + offset] - means[index[1]];
  }
};

/// A work item adds one element of the products of `run` rows.
struct AddProducts {
  static constexpr std::int64_t run = 64;

  const double* products;
  std::int64_t elements;
  std::int64_t rows;
  ExactSink sink;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t element = item % elements;
    const std::int64_t first = item / elements * run;
    const ExactSink mine = sink.for_worker(item / elements);
    RunningSum sum;
    for (std::int64_t row = first; row < smaller(first + run, rows); ++row)
      sum.add(products[row * elements + element], mine, element);
    sum.flush(mine, element);
  }
};

template <typename T>
void add_covariance(const std::vector<Block>& phi, const std::vector<double>& means, const ExactSink& sink) {
  const std::int64_t fields = std::ssize(phi);
  const Shape& extents = phi[0].extents;
  const std::int64_t length = extents[2];
  const std::int64_t rows = extents[0] * extents[1];
  const std::int64_t bytes_per_row = fields * (length + fields) * std::int64_t{sizeof(double)};
  const std::int64_t at_once = std::clamp<std::int64_t>(most_scratch_bytes / bytes_per_row, 1, rows);
  const Buffer scratch("covariance.scratch", at_once * bytes_per_row);
  const Buffer device_means = Buffer::from_host("covariance.means", means);
  const Matrix<double> fluctuations{scratch.data<double>(), fields, length, length, 1, fields * length};
  const Matrix<double> products{
      fluctuations.data + at_once * fields * length, fields, fields, fields, 1, fields * fields};

  for (std::int64_t first = 0; first < rows; first += at_once) {
    const std::int64_t count = std::min(at_once, rows - first);
    for_each_index("covariance.fluctuations", Box<3>{{}, {count, fields, length}},
                   TakeFluctuations<T>{reinterpret_cast<const T*>(phi[0].data),
                                       fields == 1 ? 0 : (phi[1].data - phi[0].data) / phi[0].element_bytes,
                                       to_index<3>(phi[0].strides),
                                       extents[1],
                                       first,
                                       device_means.data<double>(),
                                       fluctuations.data,
                                       {fields * length, length, 1}});
    gemm(1.0, fluctuations, fluctuations.transposed(), 0.0, products, {.batches = count, .allow_vendor = false});
    Kokkos::parallel_for("covariance.add", RangePolicy(0, fields * fields * divide_up(count, AddProducts::run)),
                         AddProducts{products.data, fields * fields, count, sink});
  }
}

}  // namespace

std::vector<double> covariance(const Decomposition& lattice, const std::vector<Block>& phi,
                               const std::vector<double>& means) {
  const bool single = phi[0].element_bytes == sizeof(float);
  ExactSums& sums = ExactSums::reusable(std::ssize(phi) * std::ssize(phi));
  const TuningContext context(
      "scalars.covariance",
      concat(tile_label(lattice.largest_local()), " ", phi.size(), single ? " floats" : " doubles"), lattice.ranks,
      lattice.is_worth_tuning());
  (single ? add_covariance<float> : add_covariance<double>)(phi, means, sums.sink());
  std::vector<double> matrix = sums.collect(lattice.ranks);
  for (double& element : matrix) element /= static_cast<double>(product(lattice.extents));
  return matrix;
}

}  // namespace templat::detail
