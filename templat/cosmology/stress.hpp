#pragma once

#include "templat/cosmology/sector.hpp"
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

/// `terms.add_stress(site, weights, stress)` gives a sector's part.
template <typename T, typename Terms>
struct AddStress {
  static constexpr int sums = 0;

  Terms terms;
  Array<T, 2> weights;
  ArraySet<T> parts;
  bool filled;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 0> operator()(const Site& site) const {
    Array<Lanes<T>, wave_parts> stress;
    TEMPLAT_UNROLL
    for (int c = 0; c < wave_parts; ++c) stress[c] = filled ? parts(c, site.offset) : Lanes<T>{};
    terms.add_stress(site, weights, stress);
    TEMPLAT_UNROLL
    for (int c = 0; c < wave_parts; ++c) parts.store(c, site, stress[c]);
    return {};
  }
};

template <typename T, typename Terms>
void add_stress_of(TuningContext& tuning, const Terms& terms, Stress& stress, double first_weight,
                   double second_weight = 0) {
  const SweepGrid grid = grid_of(*stress.parts[0]);
  sweep_sites<T>(tuning, "waves.stress", grid, {{}, grid.extents},
                 AddStress<T, Terms>{terms,
                                     {static_cast<T>(first_weight), static_cast<T>(second_weight)},
                                     ArraySet<T>::of(stress.parts),
                                     std::exchange(stress.filled, true)});
}

}  // namespace templat::detail
