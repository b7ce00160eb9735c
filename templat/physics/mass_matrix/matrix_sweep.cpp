#include "templat/physics/mass_matrix/matrix_sweep.hpp"

#include <numeric>

#include "templat/lattice/lattice.hpp"
#include "templat/linalg/gemm.hpp"
#include "templat/physics/mass_matrix/matrix_kick.hpp"
#include "templat/tuning/launchers.hpp"

namespace templat::detail {
namespace {

/// The slopes M phi are taken for this much of the lattice at a time: on a CPU, so that the kick finds them in cache.
std::int64_t slope_bytes() { return on_gpu ? 256 << 20 : std::int64_t{concurrency()} << 19; }

/// With more fields, one fused pass gains little or nothing on separate passes with a GEMM among them.
constexpr int most_fields_fused = on_gpu ? 16 : 64;

bool takes_gemm(int fields, bool vendor_gemm) { return vendor_gemm || fields > most_fields_fused; }

template <typename T>
struct FieldTerms {
  MatrixChunk<T> at;
  LevelMomentum<T> level;
  double typical_phi;
  double typical_pi;

  KOKKOS_FORCEINLINE_FUNCTION Array<double, moment_sums> operator()(const Index<4>& index) const {
    const auto site = at(index);
    return moment_terms(site.phi - typical_phi, level(site.pi, site.laplacian(), site.slope) - typical_pi,
                        site.gradient_squared());
  }
};

/// Drops the field axis of one field's terms, so that a GPU marches along the planes.
template <typename Terms>
struct OfOneField {
  Terms terms;
  std::int64_t field;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Index<3>& site) const {
    return terms(Index<4>{field, site[0], site[1], site[2]});
  }
};

template <typename T>
struct PotentialTerm {
  MatrixChunk<T> at;
  KOKKOS_FORCEINLINE_FUNCTION Array<double, 1> operator()(const Index<4>& index) const {
    return {at(index).potential()};
  }
};

template <typename T>
struct WriteMixedDensity {
  MatrixChunk<T> at;
  LevelMomentum<T> level;
  const Density::OfField* weights;
  double potential_weight;
  T* target;
  Index<3> target_strides;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Index<3>& index) const {
    double density = 0;
    for (std::int64_t f = at.box.begin[0]; f < at.box.end[0]; ++f) {
      const auto site = at({f, index[0], index[1], index[2]});
      density += potential_weight * site.potential() +
                 weights[f].of(site.phi, level(site.pi, site.laplacian(), site.slope), site.gradient_squared());
    }
    target[offset_of(index, target_strides)] = static_cast<T>(density);
  }
};

Box<3> sites_of(const Box<4>& box) {
  return {{box.begin[1], box.begin[2], box.begin[3]}, {box.end[1], box.end[2], box.end[3]}};
}

template <typename T>
class MassMatrixKernels final : public SweepKernels, public SweepMeasurements {
 public:
  MassMatrixKernels(int fields, const std::vector<double>& matrix, bool vendor_gemm)
      : fields_(fields),
        device_matrix_(Buffer::from_host("mass_matrix", std::vector<T>(matrix.begin(), matrix.end()))),
        vendor_gemm_(vendor_gemm) {}

  [[nodiscard]] std::string problem(const Tile& shape) const override {
    return concat(tile_label(shape), " mass matrix of ", fields_, vendor_gemm_ ? " vendor" : "");
  }

  [[nodiscard]] KickKernel sweep(const SweepPass& pass) const override {
    if constexpr (!on_gpu)
      if (!takes_gemm(fields_, vendor_gemm_))
        return RowStage{.work = MatrixRowKick<T>{{fields_, device_matrix_.data<T>()},
                                                 {{}, chunk_of(pass.grid, pass.phi, pass.pi), MomentumKick<T>(pass)}},
                        .sums = sweep_sums,
                        .sink = pass.sink};
    return [this, pass](TuningContext& tuning, const Box<3>& sites) {
      Tile shape = to_shape(pass.grid.largest);
      shape.insert(shape.begin(), fields_);
      for_each_chunk(pass.grid, pass.phi, pass.pi, 0, fields_, sites, [&](const MatrixChunk<T>& chunk) {
        add_over_sites<sweep_sums>(tuning, "scalars.kick", shape, chunk.box,
                                   MatrixKickTerms<T>{{}, chunk, MomentumKick<T>(pass)}, pass.sink);
      });
    };
  }

  void add_moments(TuningContext& tuning, const Observation& state, const Box<3>& sites,
                   const std::vector<double>& typical, const ExactSink& sink) const override {
    for_each_chunk(state.grid, state.phi, state.pi, 0, fields_, sites, [&](const MatrixChunk<T>& chunk) {
      for (int f = 0; f < fields_; ++f)
        add_over_sites<moment_sums>(
            tuning, "scalars.moments", to_shape(state.grid.largest), sites_of(chunk.box),
            OfOneField<FieldTerms<T>>{{chunk, LevelMomentum<T>(state), typical[2 * f], typical[2 * f + 1]}, f},
            sink.from(moment_sums * f));
      add_over_sites<1>("scalars.potential", chunk.box, PotentialTerm<T>{chunk}, sink.from(moment_sums * fields_));
    });
  }

  void write(TuningContext& tuning, const Observation& state, const Density& density,
             const Block& target) const override {
    // One field's momentum needs one row of the matrix only.
    int first = 0;
    int last = fields_;
    while (density.potential == 0 && first + 1 < last && density.fields[first] == Density::OfField()) ++first;
    while (density.potential == 0 && first + 1 < last && density.fields[last - 1] == Density::OfField()) --last;
    const Buffer weights = Buffer::from_host("scalars.weights", density.fields);
    for_each_chunk(
        state.grid, state.phi, state.pi, first, last, {{}, state.grid.extents}, [&](const MatrixChunk<T>& chunk) {
          launch_usual<3>(
              tuning, "scalars.density", to_shape(state.grid.largest), {sites_of(chunk.box)},
              WriteMixedDensity<T>{chunk, LevelMomentum<T>(state), weights.data<Density::OfField>(), density.potential,
                                   reinterpret_cast<T*>(target.data), to_index<3>(target.strides)});
        });
  }

 private:
  /// Without its slopes.
  static MatrixChunk<T> chunk_of(const SweepGrid& grid, const Arrays& phi, const Arrays& pi) {
    return {grid, reinterpret_cast<const T*>(phi[0]), reinterpret_cast<T*>(pi[0]),
            (phi[1] - phi[0]) / std::int64_t{sizeof(T)}};
  }

  /// Takes the slopes of the fields from `first` to before `last`, a chunk of `sites` at a time.
  template <typename Use>
  void for_each_chunk(const SweepGrid& grid, const Arrays& phi, const Arrays& pi, int first, int last,
                      const Box<3>& sites, const Use& use) const {
    if (sites.size() == 0) return;
    const std::int64_t count = last - first;
    const std::int64_t pitch = grid.strides[1];
    const std::int64_t most_rows = larger<std::int64_t>(slope_bytes() / (count * pitch * std::int64_t{sizeof(T)}), 1);
    const std::int64_t rows = smaller(most_rows, sites.extent(1));
    const std::int64_t planes = smaller(most_rows / rows, sites.extent(0));
    // Whole cache lines, and an odd number of them, from one field's slopes to the next.
    const std::int64_t between = (divide_up(planes * rows * pitch, 16) | 1) * 16;
    if (const std::int64_t bytes = count * between * std::int64_t{sizeof(T)}; slopes_.bytes() < bytes)
      slopes_ = Buffer("scalars.slopes", bytes);
    MatrixChunk<T> chunk = chunk_of(grid, phi, pi);
    chunk.slopes = slopes_.data<T>();
    chunk.slope_strides = {between, rows * pitch, pitch, 1};

    for (std::int64_t j = sites.begin[1]; j < sites.end[1]; j += rows)
      for (std::int64_t i = sites.begin[0]; i < sites.end[0]; i += planes) {
        chunk.box = {{first, i, j, 0},
                     {last, smaller(i + planes, sites.end[0]), smaller(j + rows, sites.end[1]), sites.end[2]}};
        // The columns run over a plane's rows with their padding, and each plane is one matrix of the batch.
        const std::int64_t columns = (chunk.box.extent(2) - 1) * pitch + sites.end[2];
        gemm(T{1}, Matrix<const T>{device_matrix_.data<T>() + first * fields_, count, fields_},
             Matrix<const T>{chunk.phi + offset_of<3>({i, j, 0}, grid.strides), fields_, columns, chunk.field_stride, 1,
                             grid.strides[0]},
             T{0}, Matrix<T>{slopes_.data<T>(), count, columns, between, 1, rows * pitch},
             {.batches = chunk.box.extent(1), .allow_vendor = vendor_gemm_});
        use(chunk);
      }
  }

  int fields_;
  Buffer device_matrix_;
  bool vendor_gemm_;
  mutable Buffer slopes_;
};

class MatrixModel final : public ScalarModel {
 public:
  MatrixModel(int fields, std::vector<double> matrix, bool vendor_gemm)
      : fields_(fields), matrix_(std::move(matrix)), vendor_gemm_(vendor_gemm) {}

  [[nodiscard]] SweepStyle sweep_style() const override {
    if (takes_gemm(fields_, vendor_gemm_)) return SweepStyle::kick_only;
    return on_gpu ? SweepStyle::none : SweepStyle::fused;
  }
  [[nodiscard]] int terms() const override { return 1; }
  [[nodiscard]] bool has_constant_masses() const override { return true; }

  [[nodiscard]] HomogeneousPotential at(const std::vector<double>& phi) const override {
    HomogeneousPotential potential{0, times(phi), {}};
    potential.value = dot(phi, potential.gradient) / 2;
    for (int f = 0; f < fields_; ++f) potential.curvature.push_back(matrix_[f * (fields_ + 1)]);
    return potential;
  }

  [[nodiscard]] double largest_mass_squared(const std::vector<double>& /*curvatures*/) const override {
    if (std::isnan(largest_eigenvalue_)) largest_eigenvalue_ = find_largest_eigenvalue();
    return largest_eigenvalue_;
  }

  /// By power iteration on the matrix shifted to be positive.
  [[nodiscard]] double find_largest_eigenvalue() const {
    const double shift = std::sqrt(dot(matrix_, matrix_));
    if (shift == 0) return 0;
    std::vector<double> direction(fields_);
    for (int f = 0; f < fields_; ++f) direction[f] = std::sin(1.0 + f * f);  // Orthogonal to no likely eigenvector.
    for (int iteration = 0; iteration < 2000; ++iteration) {
      const std::vector<double> image = times(direction);
      for (int f = 0; f < fields_; ++f) direction[f] += image[f] / shift;
      const double norm = std::sqrt(dot(direction, direction));
      if (norm == 0) return 0;
      for (double& component : direction) component /= norm;
    }
    return dot(direction, times(direction));
  }

  [[nodiscard]] double scratch_bytes(double state_bytes) const override {
    return sweep_style() == SweepStyle::none ? 0 : std::min(state_bytes / 2, static_cast<double>(slope_bytes()));
  }

  [[nodiscard]] std::shared_ptr<const SweepKernels> sweep_kernels(Precision precision) const override {
    return kernels_as<SweepKernels>(precision);
  }
  [[nodiscard]] std::shared_ptr<const SweepMeasurements> sweep_measurements(Precision precision) const override {
    return kernels_as<SweepMeasurements>(precision);
  }

  [[nodiscard]] std::shared_ptr<const SiteKernels> site_kernels(Precision precision) const override {
    return matrix_site_kernels(fields_, matrix_, precision);
  }
  [[nodiscard]] std::shared_ptr<const InflationKernels> inflation_kernels() const override {
    return matrix_inflation_kernels(fields_, matrix_);
  }
  [[nodiscard]] std::vector<double> second_derivatives(const std::vector<double>& /*phi*/) const override {
    return matrix_;
  }

 private:
  /// The step and the measurements share one object, and with it the memory for the slopes.
  template <typename Interface>
  [[nodiscard]] std::shared_ptr<const Interface> kernels_as(Precision precision) const {
    if (!kernels_ && precision == Precision::single)
      kernels_ = std::make_shared<MassMatrixKernels<float>>(fields_, matrix_, vendor_gemm_);
    if (!kernels_) kernels_ = std::make_shared<MassMatrixKernels<double>>(fields_, matrix_, vendor_gemm_);
    return std::dynamic_pointer_cast<const Interface>(kernels_);
  }

  static double dot(const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  }

  [[nodiscard]] std::vector<double> times(const std::vector<double>& phi) const {
    std::vector<double> image(fields_);
    for (int f = 0; f < fields_; ++f) image[f] = std::inner_product(phi.begin(), phi.end(), &matrix_[f * fields_], 0.0);
    return image;
  }

  int fields_;
  std::vector<double> matrix_;
  bool vendor_gemm_;
  mutable std::shared_ptr<const SweepKernels> kernels_;
  mutable double largest_eigenvalue_ = NAN;  ///< Until it is asked for.
};

}  // namespace

std::shared_ptr<const ScalarModel> make_mass_matrix_model(int fields, std::vector<double> matrix, bool vendor_gemm) {
  return std::make_shared<MatrixModel>(fields, std::move(matrix), vendor_gemm);
}

}  // namespace templat::detail
