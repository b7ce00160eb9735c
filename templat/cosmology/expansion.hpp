#pragma once

#include <array>
#include <functional>
#include <vector>

#include "templat/cosmology/dynamics.hpp"
#include "templat/cosmology/units.hpp"

namespace templat::detail {

double energy_density(const EnergySums& sums, double a);

/// The equations of the scale factor, in program time.
struct Expansion {
  enum class Kind { none, self_consistent, fixed };

  Kind kind = Kind::self_consistent;
  ProgramUnits units;
  // Of a fixed background.
  double equation_of_state = 1.0 / 3;
  double initial_rate = 0;  ///< a'(start)
  double start = 0;
  /// Times at which the couplings start or stop changing. A step that holds one is split there.
  std::vector<double> kinks;
  bool non_minimal = false;
  /// The potential depends on time and so does work, which a'' leaves out. a' then comes from the Friedmann equation.
  bool driven = false;
  bool potential_holds_hubble = false;
  /// a and a' at a time, for a fixed background that is no power law.
  std::function<std::array<double, 2>(double)> given;

  [[nodiscard]] bool is_prescribed() const { return kind != Kind::self_consistent; }
  [[nodiscard]] double prescribed_a(double t) const;
  [[nodiscard]] double prescribed_a_dot(double t) const;

  /// a'', or 0 if a is prescribed.
  [[nodiscard]] double acceleration(const EnergySums& sums, double a) const;
  /// a'^2 by the Friedmann constraint, whose right side holds a' too if the coupling is not minimal.
  [[nodiscard]] double constrained_a_dot_squared(const EnergySums& sums, double a, double a_dot = 0) const;
  /// The growing solution of that constraint; NaN if there is none.
  [[nodiscard]] double constrained_a_dot(const EnergySums& sums, double a) const;

  /// 1/p of a prescribed a = s^p, which is 0 for exponential growth.
  [[nodiscard]] double inverse_power() const { return 1.5 * (1 + equation_of_state) - units.alpha; }
  /// The Ricci scalar of a fixed background, or else 0.
  [[nodiscard]] double prescribed_ricci(double a) const;
  [[nodiscard]] double ricci(const EnergySums& sums, double a) const;
  /// The two parts of the energy density that the non-minimal coupling adds.
  [[nodiscard]] std::array<double, 2> coupled_energies(const EnergySums& sums, double a, double a_dot) const;
  [[nodiscard]] double total_energy(const EnergySums& sums, double a, double a_dot) const;
  /// The effective Planck mass squared over the true one. Fields on a prescribed background do not gravitate.
  [[nodiscard]] double planck_factor(const EnergySums& sums) const;
};

}  // namespace templat::detail
