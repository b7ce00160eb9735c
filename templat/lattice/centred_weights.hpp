#pragma once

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
};

inline CentredWeights centred_weights(int radius) {
  if (radius == 1) return {1, {0.5}, {1}};
  if (radius == 2) return {2, {2.0 / 3, -1.0 / 12}, {4.0 / 3, -1.0 / 12}};
  return {3, {0.75, -0.15, 1.0 / 60}, {1.5, -0.15, 1.0 / 90}};
}

}  // namespace templat::detail
