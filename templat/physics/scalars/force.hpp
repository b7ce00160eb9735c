#pragma once

#include "templat/cosmology/universe.hpp"
#include "templat/parallel/lanes.hpp"

namespace templat::detail {

/// The force on a canonical scalar, which every kernel takes from here:
///   pi' = a^(1 + alpha) laplacian(phi) / dx^2 - a^(3 + alpha) dV/dphi,  where phi' = a^(alpha - 3) pi.
/// In e-folds pi has no factor a^3: see Universe::momentum_power.
template <typename T>
struct ScalarForce {
  T of_laplacian = 0;
  T of_slope = 0;

  ScalarForce() = default;
  /// `stretch` multiplies the potential.
  ScalarForce(const Universe& universe, double a, double stretch = 1)
      : of_laplacian(static_cast<T>(std::pow(a, universe.momentum_power() - 2 + universe.units.alpha) /
                                    (universe.geometry.dx * universe.geometry.dx))),
        of_slope(static_cast<T>(-std::pow(a, universe.momentum_power() + universe.units.alpha) * stretch)) {}

  /// The Laplacian is in lattice units.
  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION V operator()(V laplacian, V slope) const {
    return add_scaled(of_slope, slope, of_laplacian * laplacian);
  }
};

/// phi' over pi, as a function of the scale factor.
inline auto scalar_velocity(const Universe& universe) {
  return [power = universe.units.alpha - universe.momentum_power()](double a) { return std::pow(a, power); };
}

}  // namespace templat::detail
