#pragma once

#include "templat/cosmology/state.hpp"
#include "templat/lattice/site_sweep.hpp"

namespace templat::detail {

/// The parts 11, 12, 13, 22 and 23 of a symmetric tensor without trace.
inline constexpr int tensor_parts = 5;

/// The anisotropic stress of the matter, with the momenta at the time of the fields. It is the traceless part of
/// a^2 T^i_j, so a canonical scalar adds the outer product of its comoving gradient with itself.
struct Stress {
  /// Adds weight * v_i v_j, for a vector of three field expressions. T is the precision of the run. Collective.
  template <typename T, Expression X, Expression Y, Expression Z>
  void add_outer_product(double weight, const X& x, const Y& y, const Z& z) {
    const auto add = [&](int part, const auto& term) {
      Field<T, 3> sum(lattice, parts[part]);
      if (!filled) sum = 0;
      sum += weight * term;
    };
    const auto third_of_trace = (x * x + y * y + z * z) / 3;
    add(0, x * x - third_of_trace);
    add(1, x * y);
    add(2, x * z);
    add(3, y * y - third_of_trace);
    add(4, y * z);
    filled = true;
  }

  /// For a kernel of your own: the parts 11, 12, 13, 22 and 23 without the trace, to which it must add its own. If
  /// they are `fresh`, it must set them instead.
  template <typename T>
  struct Target {
    std::vector<Field<T, 3>> parts;
    bool fresh;
  };
  template <typename T>
  Target<T> target() {
    Target<T> found{{}, !std::exchange(filled, true)};
    found.parts.reserve(parts.size());
    for (const SharedStorage& part : parts) found.parts.emplace_back(lattice, part);
    return found;
  }

  double a;

  // The rest is for the library's own use.
  const Lattice<3>& lattice;
  const Storages& parts;  ///< They hold nothing until `filled`.
  bool filled = false;
  /// Fields of one group, with the ghosts that a forward difference reads. Whoever asks for the stress adds the outer
  /// products of their gradients itself.
  Storages gradients_of;
  bool is_incomplete = false;  ///< A sector that has energy has stated no stress.
};

template <typename V>
KOKKOS_FORCEINLINE_FUNCTION V product_of(V x, V y) {
  return x * y;
}
template <Algebra Which, typename V>
KOKKOS_FORCEINLINE_FUNCTION V product_of(const Multiplet<Which, V>& x, const Multiplet<Which, V>& y) {
  return dot(x, y);
}

/// Adds weight * u_i v_j, without its trace. All such terms together must be symmetric.
template <typename V, typename Component>
KOKKOS_FORCEINLINE_FUNCTION void add_outer_product(Array<V, tensor_parts>& stress, ElementOf<V> weight,
                                                   const Array<Component, 3>& u, const Array<Component, 3>& v) {
  const V first = product_of(u[0], v[0]);
  const V second = product_of(u[1], v[1]);
  const V third_of_trace = (first + second + product_of(u[2], v[2])) * ElementOf<V>(1.0 / 3);
  stress[0] = add_scaled(weight, first - third_of_trace, stress[0]);
  stress[1] = add_scaled(weight, product_of(u[0], v[1]), stress[1]);
  stress[2] = add_scaled(weight, product_of(u[0], v[2]), stress[2]);
  stress[3] = add_scaled(weight, second - third_of_trace, stress[3]);
  stress[4] = add_scaled(weight, product_of(u[1], v[2]), stress[4]);
}

/// The same for weight * v_i v_j.
template <typename V, typename Component>
KOKKOS_FORCEINLINE_FUNCTION void add_outer_product(Array<V, tensor_parts>& stress, ElementOf<V> weight,
                                                   const Array<Component, 3>& v) {
  add_outer_product(stress, weight, v, v);
}

/// The name that tuningPin knows.
inline constexpr const char* stress_kernel = "waves.stress";

/// `terms.add_stress(site, weights, stress)` gives a sector's part.
template <typename T, typename Terms>
struct AddStress {
  static constexpr int sums = 0;

  Terms terms;
  Array<T, 2> weights;
  ArraySet<T> parts;
  bool filled;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 0> operator()(const Site& site) const {
    Array<Lanes<T>, tensor_parts> stress;
    TEMPLAT_UNROLL
    for (int c = 0; c < tensor_parts; ++c) stress[c] = filled ? parts(c, site.offset) : Lanes<T>{};
    terms.add_stress(site, weights, stress);
    TEMPLAT_UNROLL
    for (int c = 0; c < tensor_parts; ++c) parts.store(c, site, stress[c]);
    return {};
  }
};

template <typename T, typename Terms>
void add_stress_of(TuningContext& tuning, const Terms& terms, Stress& stress, double first_weight,
                   double second_weight = 0) {
  const SweepGrid grid = grid_of(*stress.parts[0]);
  sweep_sites<T>(tuning, stress_kernel, grid, {{}, grid.extents},
                 AddStress<T, Terms>{terms,
                                     {static_cast<T>(first_weight), static_cast<T>(second_weight)},
                                     ArraySet<T>::of(stress.parts),
                                     std::exchange(stress.filled, true)});
}

}  // namespace templat::detail
