// The variants that read A and B straight from memory.

#include "templat/linalg/product.hpp"
#include "templat/linalg/register_block.hpp"
#include "templat/linalg/vector_block.hpp"
#include "templat/tuning/launchers.hpp"

namespace templat::detail {
namespace {

template <typename T>
struct OneElement {
  Product<T> p;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Index<3>& index) const {
    const auto [batch, i, j] = index;
    T sum = 0;
    for (std::int64_t l = 0; l < p.k(); ++l) sum = multiply_add(p.at(p.a, batch, i, l), p.at(p.b, batch, l, j), sum);
    p.store(sum, p.at(p.c, batch, i, j));
  }
};

/// On a GPU a work item takes `Rows` rows of `Columns` columns, far apart so that neighbouring items coalesce.
template <typename T, int Rows, int Columns>
struct ThinLanes {
  Product<T> p;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index<3> items() const {
    return {p.batches, divide_up(p.m(), Rows), divide_up(p.n(), Columns)};
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Index<3>& item) const {
    const std::int64_t batch = item[0];
    // Past an edge it computes the last row or column again, and does not store it.
    const T* a[Rows];
    const T* b[Columns];
    TEMPLAT_UNROLL
    for (int r = 0; r < Rows; ++r) a[r] = &p.at(p.a, batch, smaller(item[1] * Rows + r, p.m() - 1), 0);
    TEMPLAT_UNROLL
    for (int c = 0; c < Columns; ++c) b[c] = &p.at(p.b, batch, 0, smaller(item[2] + c * items()[2], p.n() - 1));
    RegisterBlock<T, Rows, Columns> block;
    const auto add_steps = [&]<int Steps>(std::int64_t first) {
      T from_b[Steps][Columns];
      TEMPLAT_UNROLL
      for (int s = 0; s < Steps; ++s) {
        TEMPLAT_UNROLL
        for (int c = 0; c < Columns; ++c) from_b[s][c] = b[c][(first + s) * p.b.row_stride];
      }
      TEMPLAT_UNROLL
      for (int s = 0; s < Steps; ++s) {
        T from_a[Rows];
        TEMPLAT_UNROLL
        for (int r = 0; r < Rows; ++r) from_a[r] = a[r][(first + s) * p.a.column_stride];
        block.add(from_a, from_b[s]);
      }
    };
    std::int64_t l = 0;
    for (; l + 8 <= p.k(); l += 8) add_steps.template operator()<8>(l);
    for (; l < p.k(); ++l) add_steps.template operator()<1>(l);
    block.store(p, batch, item[1] * Rows, item[2], items()[2]);
  }
};

/// On a CPU a work item takes a run of columns, which stays in cache while it goes through the rows of A.
template <typename T>
struct ThinRuns {
  static constexpr int rows = 4;
  using Block = VectorBlock<T, rows>;
  static constexpr std::int64_t run = 8 * Block::columns;

  Product<T> product;

  void operator()(std::int64_t item) const {
    const Product<T> p = product;
    const std::int64_t batch = item / divide_up(p.n(), run);
    const std::int64_t first = item % divide_up(p.n(), run) * run;
    const std::int64_t last = smaller(first + run, p.n());
    const std::int64_t in_blocks = p.b.column_stride == 1 ? last - (last - first) % Block::columns : first;
    for (std::int64_t i = 0; i < p.m(); i += rows) {
      const T* a[rows];
      TEMPLAT_UNROLL
      for (int r = 0; r < rows; ++r) a[r] = &p.at(p.a, batch, smaller(i + r, p.m() - 1), 0);
      for (std::int64_t j = first; j < in_blocks; j += Block::columns) {
        Block block;
        block.add([&](int r, std::int64_t l) { return a[r][l * p.a.column_stride]; }, &p.at(p.b, batch, 0, j),
                  p.b.row_stride, p.k());
        block.store(product, batch, i, j);
      }
    }
    for (std::int64_t i = 0; i < p.m(); ++i)
      for (std::int64_t j = in_blocks; j < last; ++j) OneElement<T>{p}({batch, i, j});
  }
};

}  // namespace

template <typename T>
void gemm_mdrange(const Product<T>& product, TuningContext& context) {
  const Box<3> elements{{}, {product.batches, product.m(), product.n()}};
  launch_mdrange<default_order, 3>(context, "gemm.mdrange", extents_of(elements), {elements}, OneElement<T>{product});
}

template <typename T>
void gemm_thin(const Product<T>& product, [[maybe_unused]] TuningContext& context) {
  if constexpr (on_gpu) {
    const ThinLanes<T, 8, 16 / sizeof(T)> kernel{product};
    const Box<3> items{{}, kernel.items()};
    launch_mdrange<default_order, 3>(context, "gemm.thin", extents_of(items), {items}, kernel);
  } else {
    Kokkos::parallel_for("gemm.thin", HostRangePolicy(0, product.batches * divide_up(product.n(), ThinRuns<T>::run)),
                         ThinRuns<T>{product});
  }
}

template void gemm_mdrange(const Product<float>&, TuningContext&);
template void gemm_mdrange(const Product<double>&, TuningContext&);
template void gemm_thin(const Product<float>&, TuningContext&);
template void gemm_thin(const Product<double>&, TuningContext&);

}  // namespace templat::detail
