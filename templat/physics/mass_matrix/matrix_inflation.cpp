// The mass matrix in the kernels of inflation.

#include "templat/physics/inflation/compiled_inflation.hpp"
#include "templat/physics/mass_matrix/matrix_potential.hpp"
#include "templat/physics/mass_matrix/matrix_sweep.hpp"

namespace templat::detail {
namespace {

/// As gravity_kernels.hpp asks.
struct MatrixSlopes {
  using V = Lanes<double>;
  static constexpr int batch = 1;
  static constexpr int most_fields = most_matrix_fields;

  MatrixPotential<double> potential;
  double diagonal;  ///< The sum of its magnitudes.

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int fields() const { return potential.fields(); }

  template <typename FieldAt>
  KOKKOS_FORCEINLINE_FUNCTION Array<V, 2> operator()(int first, const FieldAt& field_at) const {
    const V slope = potential.at(field_at).template slopes<1>(first)[0];
    return {slope, 0.5 * slope * field_at(first)};
  }

  template <typename FieldAt>
  KOKKOS_FORCEINLINE_FUNCTION V masses(const FieldAt& /*field_at*/) const {
    return in_all_lanes<V>(diagonal);
  }
};

}  // namespace

std::shared_ptr<const InflationKernels> matrix_inflation_kernels(int fields, const std::vector<double>& matrix) {
  const Buffer memory = Buffer::from_host("mass_matrix", matrix);
  double diagonal = 0;
  for (int f = 0; f < fields; ++f) diagonal += std::abs(matrix[f * (fields + 1)]);
  return std::make_shared<KernelsOfInflation<MatrixSlopes>>(MatrixSlopes{{fields, memory.data<double>()}, diagonal},
                                                            concat("mass matrix of ", fields), memory);
}

}  // namespace templat::detail
