#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "templat/cosmology/background/mean_matter.hpp"
#include "templat/cosmology/units.hpp"

namespace templat::detail {

/// The equations of the scale factor a, in program time. A prime is the derivative by that time.
struct Expansion {
  enum class Kind { none, self_consistent, fixed };

  Kind kind = Kind::self_consistent;
  ProgramUnits units;
  // Of a fixed background.
  double equation_of_state = 1.0 / 3;
  double initial_rate = 0;  ///< a'(start)
  double start = 0;
  /// Times at which the equations are not smooth. A step that holds one is split there.
  std::vector<double> kinks;
  /// The matter is coupled to the curvature. Its forces then need R, and R drives the expansion.
  bool non_minimal = false;
  /// The energy depends on time, and so does work that a'' leaves out. a' then comes from the Friedmann equation.
  bool driven = false;
  bool energy_holds_hubble = false;
  /// Every stage needs the Hubble rate of the Friedmann equation before its forces. Such an expansion is `driven` too.
  bool is_solved_first = false;
  /// The time t is ln a, and not program time. A prime is then the derivative by cosmic time.
  bool counts_efolds = false;
  /// a and a' at a time, for a fixed background that is no power law, and the key that gave them.
  std::function<std::array<double, 2>(double)> given;
  std::string given_by;

  [[nodiscard]] bool is_prescribed() const { return kind != Kind::self_consistent; }
  [[nodiscard]] double prescribed_a(double t) const;
  [[nodiscard]] double prescribed_a_dot(double t) const;
  /// 1/p of a prescribed a = s^p, which is 0 for exponential growth.
  [[nodiscard]] double inverse_power() const { return 1.5 * (1 + equation_of_state) - units.alpha; }
  /// The Hubble rate in cosmic time.
  [[nodiscard]] double hubble(double a, double a_dot) const;

  /// a'' = (f_star / m_p)^2 a^(2 alpha + 1) ((2 alpha - 1) density - 3 pressure) / 6, or 0 if a is prescribed.
  [[nodiscard]] double acceleration(const MeanMatter& matter, double a) const;
  /// The a'^2 that the Friedmann equation gives for a density.
  [[nodiscard]] double a_dot_squared_for(double density, double a) const;
  /// The growing solution of that equation, whose density may itself hold a'. NaN if there is none.
  [[nodiscard]] double constrained_a_dot(const MeanMatter& matter, double a) const;
  /// The two parts of the density that hold the Hubble rate.
  [[nodiscard]] std::array<double, 2> coupled_energies(const MeanMatter& matter, double a, double a_dot) const;
  [[nodiscard]] double total_energy(const MeanMatter& matter, double a, double a_dot) const;

  /// The Ricci scalar of a fixed background, or else 0.
  [[nodiscard]] double prescribed_ricci(double a) const;
  [[nodiscard]] double ricci(const MeanMatter& matter, double a) const;
  /// The effective Planck mass squared over the true one. Matter on a prescribed background does not gravitate.
  [[nodiscard]] double planck_factor(const MeanMatter& matter) const;
};

/// Takes a and a' through the stages of one low-storage Runge-Kutta step.
class ExpansionStages {
 public:
  ExpansionStages(const Expansion& expansion, double a, double a_dot);

  /// Whether the matter must be measured before a stage, because its forces need the curvature.
  [[nodiscard]] bool needs_matter_first() const { return by_ricci_; }
  [[nodiscard]] double a_dot(double a) const;
  /// Returns the new a. `matter` and `ricci` are those before the stage.
  double take(double a, const MeanMatter& matter, double ricci, double keep, double dt, double advance);

 private:
  const Expansion& expansion_;
  bool by_ricci_;
  double power_;  ///< The momentum of a is a^power_ a'.
  double momentum_;
  double a_change_ = 0;
  double momentum_change_ = 0;
};

}  // namespace templat::detail
