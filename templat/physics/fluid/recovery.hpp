#pragma once

// From the conserved E and S to the thermal energy e and z = sqrt(h) W v, where h = (1 + w) e. All are a^4 times their
// physical values, but for z, which is a^2 times its own.

#include "templat/simulation/extending.hpp"

namespace templat_fluid {

using namespace templat;

/// The places of the primitive values of a site.
enum Primitive { thermal, first_z, vacuum = first_z + 3, primitive_count };

template <typename V>
using Primitives = Array<V, primitive_count>;

template <typename V>
KOKKOS_FORCEINLINE_FUNCTION V square_of(const V& x, const V& y, const V& z) {
  return multiply_add(x, x, multiply_add(y, y, z * z));
}

template <typename V>
KOKKOS_FORCEINLINE_FUNCTION V z_squared(const Primitives<V>& site) {
  return square_of(site[first_z], site[first_z + 1], site[first_z + 2]);
}

/// The nearest number from 0 to 1.
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION V as_share(V x) {
  return smaller(larger(x, V{}), in_all_lanes<V>(1));
}

/// The equation of state at one time.
template <typename T>
struct Recovery {
  T w;
  T least_energy;  ///< E less the vacuum energy is raised to this.
  // Of a Higgsless transition.
  T false_vacuum = 0;  ///< The vacuum energy where no wall has come.
  T time = 0;          ///< Since t0.
  T cells_per_time = 0;

  /// The share of a cell that lies behind the wall, which reaches its centre at `arrival` after t0.
  template <typename V>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V broken(V arrival) const {
    return as_share(add_scaled(cells_per_time, time - arrival, in_all_lanes<V>(T(0.5))));
  }

  /// `state` holds E, S and the time of arrival. Adds 1 to `repairs` where no fluid has such E and S.
  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION Primitives<V> operator()(const Array<V, 5>& state, V& repairs) const {
    Primitives<V> site;
    site[vacuum] = false_vacuum * (1 - broken(state[4]));
    V q = state[0] - site[vacuum];
    V momentum_squared = square_of(state[1], state[2], state[3]);
    // A flow far below the rounding of e counts as none. It would otherwise spread ahead of every front, and fade
    // through the subnormal numbers, with which a CPU is slow.
    constexpr T slowest_squared = std::is_same_v<T, float> ? 1e-26 : 1e-64;
    V shortening = momentum_squared < slowest_squared * (q * q) ? V{} : in_all_lanes<V>(1);
    constexpr T longest_squared = T((1 - 1e-6) * (1 - 1e-6));
    if (const auto is_faulty = q < least_energy || momentum_squared > longest_squared * (q * q); any_lane(is_faulty)) {
      repairs += is_faulty ? in_all_lanes<V>(1) : V{};
      q = larger(q, in_all_lanes<V>(least_energy));
      const V most = longest_squared * (q * q);
      shortening = momentum_squared > most ? square_root(most / momentum_squared) : shortening;
      momentum_squared = smaller(momentum_squared, most);
    }
    const V gap = multiply_add(q, q, -momentum_squared);
    const V half_rest = (1 - w) / 2 * q;
    const V under_root = multiply_add(half_rest, half_rest, w * gap);
    site[thermal] = gap * reciprocal(multiply_add(under_root, inverse_root(under_root), half_rest));
    const V factor = shortening * inverse_root(add_scaled(w, site[thermal], q));
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) site[first_z + i] = factor * state[1 + i];
    return site;
  }

  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION Primitives<V> operator()(const Array<V, 5>& state) const {
    V uncounted{};
    return (*this)(state, uncounted);
  }

  template <typename V>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V enthalpy(const Primitives<V>& site) const {
    return (1 + w) * site[thermal];
  }

  template <typename V>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Array<V, 3> velocity(const Primitives<V>& site) const {
    const V factor = inverse_root(enthalpy(site) + z_squared(site));
    return {factor * site[first_z], factor * site[first_z + 1], factor * site[first_z + 2]};
  }
};

}  // namespace templat_fluid
