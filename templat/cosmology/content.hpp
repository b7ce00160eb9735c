#pragma once

#include "templat/cosmology/dual.hpp"

namespace templat::detail {

/// Which fields a model has, and where their arrays are. They come in the order of the members.
struct Content {
  int singlets = 0;
  int complex_scalars = 0;
  int doublets = 0;
  int u1_fields = 0;
  int su2_fields = 0;
  // These are 0 or 1, and have no arrays of their own.
  int axions = 0;
  int global_defects = 0;
  int local_strings = 0;
  int has_metric = 0;

  [[nodiscard]] constexpr bool has_defects() const { return global_defects + local_strings > 0; }

  /// Complex scalars, then doublets.
  KOKKOS_FORCEINLINE_FUNCTION constexpr int charged() const { return complex_scalars + doublets; }
  /// The arguments of the potential: each singlet, then the squared norm of each charged field.
  KOKKOS_FORCEINLINE_FUNCTION constexpr int variables() const { return singlets + charged(); }
  KOKKOS_FORCEINLINE_FUNCTION constexpr bool only_singlets() const { return charged() + u1_fields + su2_fields == 0; }

  KOKKOS_FORCEINLINE_FUNCTION constexpr int parts_of_charged(int k) const { return k < complex_scalars ? 2 : 4; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int charged_array(int k) const {
    return singlets + 2 * k + 2 * larger(k - complex_scalars, 0);
  }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int u1_array(int field, int axis = 0) const {
    return charged_array(charged()) + 3 * field + axis;
  }
  /// A link has four parts, and its momentum three.
  KOKKOS_FORCEINLINE_FUNCTION constexpr int link_array(int axis = 0) const { return u1_array(u1_fields) + 4 * axis; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int link_momentum_array(int axis = 0) const {
    return u1_array(u1_fields) + 3 * axis;
  }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int field_arrays() const { return link_array(3 * su2_fields); }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int momentum_arrays() const { return link_momentum_array(3 * su2_fields); }
};

/// Of a kinetic term f(phi) (d phi)^2.
template <typename Model>
concept HasMetric = requires(const Model& model, const Array<Dual<double, 1>, Model::scalars>& phi) {
  model.metric(phi);
};

/// The counts that `Model` declares. The others are 0.
template <typename Model>
KOKKOS_INLINE_FUNCTION constexpr Content content_of() {
  Content content;
  if constexpr (requires { Model::scalars; }) content.singlets = Model::scalars;
  if constexpr (requires { Model::complex_scalars; }) content.complex_scalars = Model::complex_scalars;
  if constexpr (requires { Model::su2_doublets; }) content.doublets = Model::su2_doublets;
  if constexpr (requires { Model::u1_fields; }) content.u1_fields = Model::u1_fields;
  if constexpr (requires { Model::su2_fields; }) content.su2_fields = Model::su2_fields;
  if constexpr (requires { Model::axion; }) content.axions = Model::axion ? 1 : 0;
  if constexpr (HasMetric<Model>) content.has_metric = 1;
  return content;
}

}  // namespace templat::detail
