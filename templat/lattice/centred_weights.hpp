#pragma once

#include <cmath>

#include "templat/parallel/array.hpp"

namespace templat::detail {

/// Differences of order 2 * radius, as weights of the sites 1, 2, ... away.
struct CentredWeights {
  static constexpr int most_radius = 3;

  int radius;
  Array<double, most_radius> first;   ///< Of f(+r) - f(-r).
  Array<double, most_radius> second;  ///< Of f(+r) + f(-r) - 2 f.

  /// Of minus the second difference, which the alternating mode has.
  [[nodiscard]] double largest_eigenvalue() const { return 4 * (second[0] + second[2]); }

  /// Of f(+r) - f, in the forward difference whose square has the mean of -f times the second difference. It is the
  /// nearest forward difference smoothed by three weights q, where |q0 + q1 z + q2 z^2|^2 |1 - z|^2 is the eigenvalue
  /// for the mode z. That is solved from z = 1, z = -1 and the power z^2.
  [[nodiscard]] Array<double, most_radius> forward() const {
    const double outer_sum = (1 + std::sqrt(largest_eigenvalue() / 4)) / 2;
    const double q0 = (outer_sum + std::sqrt(outer_sum * outer_sum - 4 * second[2])) / 2;
    const double q1 = 1 - outer_sum;
    const double q2 = second[2] / q0;
    return {q0 - q1, q1 - q2, q2};
  }
};

inline CentredWeights centred_weights(int radius) {
  if (radius == 1) return {1, {0.5}, {1}};
  if (radius == 2) return {2, {2.0 / 3, -1.0 / 12}, {4.0 / 3, -1.0 / 12}};
  return {3, {0.75, -0.15, 1.0 / 60}, {1.5, -0.15, 1.0 / 90}};
}

}  // namespace templat::detail
