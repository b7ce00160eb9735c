#pragma once

#include "templat/physics/scalars/scalar_content.hpp"

namespace templat::detail {

/// The gauge fields of a model. Their arrays follow those of the scalars, in the order of the members.
struct GaugeContent : ScalarContent {
  int u1_fields = 0;
  int su2_fields = 0;
  int axions = 0;  ///< 1 if the first real scalar couples to the first U(1) field.

  KOKKOS_FORCEINLINE_FUNCTION constexpr bool only_singlets() const { return charged() + u1_fields + su2_fields == 0; }

  KOKKOS_FORCEINLINE_FUNCTION constexpr int u1_array(int field, int axis = 0) const {
    return charged_array(charged()) + 3 * field + axis;
  }
  /// A link has four parts, and its momentum three.
  KOKKOS_FORCEINLINE_FUNCTION constexpr int link_array(int axis = 0) const { return u1_array(u1_fields) + 4 * axis; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int link_momentum_array(int axis = 0) const {
    return u1_array(u1_fields) + 3 * axis;
  }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int field_arrays() const { return link_array(3 * su2_fields); }
};

/// The counts that `Model` declares. The others are 0.
template <typename Model>
KOKKOS_INLINE_FUNCTION constexpr GaugeContent content_of() {
  GaugeContent content{scalar_content_of<Model>()};
  if constexpr (requires { Model::u1_fields; }) content.u1_fields = Model::u1_fields;
  if constexpr (requires { Model::su2_fields; }) content.su2_fields = Model::su2_fields;
  if constexpr (requires { Model::axion; }) content.axions = Model::axion ? 1 : 0;
  return content;
}

}  // namespace templat::detail
