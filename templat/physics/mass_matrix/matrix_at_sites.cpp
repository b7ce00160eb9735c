// The mass matrix of a few fields, or under Runge-Kutta or a wide stencil: each site multiplies by it for itself.

#include "templat/physics/mass_matrix/matrix_sweep.hpp"
#include "templat/physics/scalars/run_time_kernels.hpp"

namespace templat::detail {
namespace {

template <typename T>
struct MatrixPotential {
  using V = Lanes<T>;
  static constexpr int batch = 1;
  using Quadratic = void;

  int count;
  const T* matrix;

  template <typename FieldAt>
  struct Local {
    const MatrixPotential& potential;
    FieldAt field_at;

    template <int Count>
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Array<V, Count> slopes(int first) const {
      Array<V, Count> sums{};
      // The matrix is symmetric, and this way round its elements lie together.
      const T* column = potential.matrix + first;
      for (int g = 0; g < potential.count; ++g, column += potential.count) {
        const V phi = field_at(g);
        TEMPLAT_UNROLL
        for (int c = 0; c < Count; ++c) sums[c] = add_scaled(column[c], phi, sums[c]);
      }
      return sums;
    }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V value() const {
      V sum{};
      for (int f = 0; f < potential.count; ++f) sum = multiply_add(field_at(f), slopes<1>(f)[0], sum);
      return T(0.5) * sum;
    }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V curvature(int f, V /*phi*/) const {
      return in_all_lanes<V>(potential.matrix[f * (potential.count + 1)]);
    }
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int fields() const { return count; }
  template <typename FieldAt>
  KOKKOS_FORCEINLINE_FUNCTION Local<FieldAt> at(const FieldAt& field_at) const {
    return {*this, field_at};
  }
  [[nodiscard]] MatrixPotential at_time(const ScalarFields& /*fields*/, double /*a*/) const { return *this; }
};

template <typename T>
std::shared_ptr<const SiteKernels> make_as(int fields, const std::vector<double>& matrix) {
  const Buffer memory = Buffer::from_host("mass_matrix", std::vector<T>(matrix.begin(), matrix.end()));
  return std::make_shared<RunTimeKernels<MatrixPotential<T>, T>>(MatrixPotential<T>{fields, memory.data<T>()}, memory);
}

}  // namespace

std::shared_ptr<const SiteKernels> matrix_site_kernels(int fields, const std::vector<double>& matrix,
                                                       Precision precision) {
  return (precision == Precision::single ? make_as<float> : make_as<double>)(fields, matrix);
}

}  // namespace templat::detail
