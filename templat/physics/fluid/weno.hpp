#pragma once

// Fifth-order WENO-Z reconstruction: Borges, Carmona, Costa and Don, J. Comput. Phys. 227, 3191 (2008).

#include "templat/simulation/extending.hpp"

namespace templat_fluid {

using namespace templat;

/// Numbers in proportion to 1 + tau / b_k, where b_k is the roughness of one of the three parabolas through a site.
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION Array<V, 3> weights_for(const Array<V, 3>& b) {
  using T = ElementOf<V>;
  const V tau = absolute(b[0] - b[2]);
  if constexpr (std::is_same_v<T, double>) {
    return {(b[0] + tau) * (b[1] * b[2]), (b[1] + tau) * (b[0] * b[2]), (b[2] + tau) * (b[0] * b[1])};
  } else {
    // Those products would leave the range of float. So would the weights, if they were not kept below 1e15.
    Array<V, 3> weights;
    TEMPLAT_UNROLL
    for (int k = 0; k < 3; ++k)
      weights[k] = multiply_add(tau, reciprocal(add_scaled(T(1e-15), tau, b[k])), in_all_lanes<V>(1));
    return weights;
  }
}

/// The values at the lower and the upper face of the middle one of five sites. Each is that of the middle parabola,
/// corrected by the weighted differences of the other two from it.
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION Array<V, 2> weno_faces(const Array<V, 5>& q) {
  using T = ElementOf<V>;
  const Array<V, 4> d{q[1] - q[0], q[2] - q[1], q[3] - q[2], q[4] - q[3]};
  const Array<V, 3> bends{d[1] - d[0], d[2] - d[1], d[3] - d[2]};
  const Array<V, 3> slopes{add_scaled(T(2), d[1], bends[0]), d[1] + d[2], add_scaled(T(-2), d[2], bends[2])};
  Array<V, 3> roughness;
  TEMPLAT_UNROLL
  for (int k = 0; k < 3; ++k)
    roughness[k] =
        multiply_add(T(13.0 / 3) * bends[k], bends[k], multiply_add(slopes[k], slopes[k], in_all_lanes<V>(T(1e-30))));
  const Array<V, 3> g = weights_for(roughness);

  // The two totals are g_0 + 6 g_1 + 3 g_2 and its mirror image, times 3, and they share one division.
  const V shared = add_scaled(T(18), g[1], T(3) * (g[0] + g[2]));
  const V upper_total = add_scaled(T(6), g[2], shared);
  const V lower_total = add_scaled(T(6), g[0], shared);
  const V inverse = reciprocal(upper_total * lower_total);
  const V first = g[0] * (bends[0] - bends[1]);
  const V last = g[2] * (bends[1] - bends[2]);
  const V lower = add_scaled(T(-1.0 / 6), d[2], add_scaled(T(-1.0 / 3), d[1], q[2]));
  const V upper = add_scaled(T(1.0 / 6), d[1], add_scaled(T(1.0 / 3), d[2], q[2]));
  return {multiply_add(add_scaled(T(-1.5), first, -last), inverse * upper_total, lower),
          multiply_add(add_scaled(T(1.5), last, first), inverse * lower_total, upper)};
}

}  // namespace templat_fluid
