#pragma once

// Friction and noise on a momentum, as the exact step of an Ornstein-Uhlenbeck process.

#include "templat/lattice/random.hpp"

namespace templat::detail {

/// pi becomes kept * pi + noise * a Gaussian.
struct Damping {
  double kept = 1;
  double noise = 0;
  RandomStream stream;

  /// The second term, at a site of the whole lattice.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double noise_at(const Index<3>& site) const {
    return noise == 0 ? 0 : noise * stream.quick_gaussian(site);
  }
  /// The same for `count` sites of a row, vectorised.
  void draw_row(const Index<3>& first, std::int64_t count, double* values) const;

  /// Returns the pi^2 / 2 that is lost.
  template <typename T>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(T& pi, double drawn) const {
    const double before = pi;
    pi = static_cast<T>(kept * before + drawn);
    return (before - pi) * (before + pi) / 2;
  }
};

/// For the half step after a step, and the one before the next.
using Dampings = Array<Damping, 2>;

/// The sums that follow those of the sweep when it damps: what each half has lost, and pi^2 after both.
enum DampedSum { first_loss, second_loss, damped_pi_squared, damped_sums };

}  // namespace templat::detail
