#pragma once

#include "templat/lattice/site_sweep.hpp"

namespace templat::detail {

/// The parts 11, 12, 13, 22 and 23 of a symmetric tensor without trace.
inline constexpr int wave_parts = 5;

template <typename V>
KOKKOS_FORCEINLINE_FUNCTION V product_of(V x, V y) {
  return x * y;
}
template <Algebra Which, typename V>
KOKKOS_FORCEINLINE_FUNCTION V product_of(const Multiplet<Which, V>& x, const Multiplet<Which, V>& y) {
  return dot(x, y);
}

/// Adds weight * v_i v_j, without its trace.
template <typename V, typename Component>
KOKKOS_FORCEINLINE_FUNCTION void add_outer_product(Array<V, wave_parts>& stress, ElementOf<V> weight,
                                                   const Array<Component, 3>& v) {
  const V first = product_of(v[0], v[0]);
  const V second = product_of(v[1], v[1]);
  const V third_of_trace = (first + second + product_of(v[2], v[2])) * ElementOf<V>(1.0 / 3);
  stress[0] = add_scaled(weight, first - third_of_trace, stress[0]);
  stress[1] = add_scaled(weight, product_of(v[0], v[1]), stress[1]);
  stress[2] = add_scaled(weight, product_of(v[0], v[2]), stress[2]);
  stress[3] = add_scaled(weight, second - third_of_trace, stress[3]);
  stress[4] = add_scaled(weight, product_of(v[1], v[2]), stress[4]);
}

}  // namespace templat::detail
