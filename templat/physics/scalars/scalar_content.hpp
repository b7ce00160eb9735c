#pragma once

#include "templat/numerics/dual.hpp"

namespace templat::detail {

/// The scalars of a model. Their arrays come first in their group, in the order of the members.
struct ScalarContent {
  int singlets = 0;  ///< The real scalars.
  int complex_scalars = 0;
  int doublets = 0;
  int has_metric = 0;

  /// Complex scalars, then doublets.
  KOKKOS_FORCEINLINE_FUNCTION constexpr int charged() const { return complex_scalars + doublets; }
  /// The arguments of the potential: each singlet, then the squared norm of each charged field.
  KOKKOS_FORCEINLINE_FUNCTION constexpr int variables() const { return singlets + charged(); }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int parts_of_charged(int k) const { return k < complex_scalars ? 2 : 4; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int charged_array(int k) const {
    return singlets + 2 * k + 2 * larger(k - complex_scalars, 0);
  }
};

/// Of a kinetic term f(phi) (d phi)^2.
template <typename Model>
concept HasMetric = requires(const Model& model, const Array<Dual<double, 1>, Model::scalars>& phi) {
  model.metric(phi);
};

/// The counts that `Model` declares. The others are 0.
template <typename Model>
KOKKOS_INLINE_FUNCTION constexpr ScalarContent scalar_content_of() {
  ScalarContent content;
  if constexpr (requires { Model::scalars; }) content.singlets = Model::scalars;
  if constexpr (requires { Model::complex_scalars; }) content.complex_scalars = Model::complex_scalars;
  if constexpr (requires { Model::su2_doublets; }) content.doublets = Model::su2_doublets;
  if constexpr (HasMetric<Model>) content.has_metric = 1;
  return content;
}

}  // namespace templat::detail
