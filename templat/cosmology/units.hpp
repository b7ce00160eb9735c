#pragma once

#include <cstdint>
#include <numbers>

namespace templat {

/// The reduced Planck mass in GeV.
inline constexpr double planck_mass = 2.435e18;

/// Fields are in units of f_star, lengths of 1 / omega_star, and a step dt is a^alpha dt / omega_star of cosmic time.
struct ProgramUnits {
  double alpha = 0;
  double f_star = 0;      ///< GeV
  double omega_star = 0;  ///< GeV

  /// (f_star / m_p)^2, which is 8 pi G in these units. For the library's own use.
  [[nodiscard]] double gravity() const { return (f_star / planck_mass) * (f_star / planck_mass); }
};

namespace detail {

/// The periodic cube, in program units.
struct Geometry {
  int dimensions = 3;
  std::int64_t side = 0;  ///< N
  double dx = 1;
  double k_ir = 1;
  /// Modes take the random numbers that they would have in a box this many times smaller.
  int seed_multiple = 1;
  int radius = 1;  ///< Of the stencils: half their order.

  /// The lattice always has three axes, so that one set of kernels serves all dimensions. Those not in use have
  /// one site. Axis 0, which ranks split and GPUs march along, is always in use.
  [[nodiscard]] int axis_of(int dimension) const { return dimensions == 2 ? 2 * dimension : dimension; }

  /// The same for a vector that has three parts in any dimension. Those that point out of the lattice get the axes
  /// that are not in use.
  [[nodiscard]] int axis_of_part(int part) const { return dimensions == 2 ? 2 * part % 3 : part; }

  [[nodiscard]] double sites() const {
    double count = 1;
    for (int d = 0; d < dimensions; ++d) count *= static_cast<double>(side);
    return count;
  }

  /// A line or a plane holds the vacuum spectrum of three dimensions if its variance is times this, k^(3 - d).
  [[nodiscard]] double slice_coefficient() const {
    return dimensions == 3 ? 1 : std::numbers::inv_pi / (dimensions == 2 ? 1 : 2);
  }
};

}  // namespace detail
}  // namespace templat
