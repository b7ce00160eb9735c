#pragma once

// The fields without fluctuations, and the expansion with them. All of linear theory stands on this background.

#include <optional>
#include <vector>

#include "templat/physics/scalars/scalar_physics.hpp"

namespace templat::detail {

/// M_IJ = velocity_I pull_J + pull_I velocity_J is what linear gravity adds to the squared masses.
struct GravityTerm {
  double velocity;
  double pull;
};

/// Of one field, from its mean velocity and the mean slope of the potential. `gamma` is (f_star / m_p)^2.
inline GravityTerm gravity_term(double gamma, double hubble, double epsilon, double velocity, double slope) {
  return {velocity, gamma * (slope / hubble + (3 - epsilon) * velocity / 2)};
}

/// Solves v' = -3 H v - dV/dphi for the real scalars, and for the signed norms of charged ones.
class Homogeneous {
 public:
  /// What the length of a step is measured in.
  enum class Clock { program_time, efolds };

  /// At the initial values of `physics`, and the universe's t0 and a0. Both arguments must outlive this.
  Homogeneous(const ScalarPhysics& physics, const Expansion& expansion, Clock clock);

  /// Takes the Hubble rate from the fields, or from the time if the expansion is given.
  void settle();

  /// One step of RK4_5.
  [[nodiscard]] Homogeneous after(double length) const;
  /// A step up to `longest` that is short enough to be accurate to about 1e-10. Returns its length, which is NaN if
  /// the fields stop being finite, and leaves the state halfway through it in `middle`.
  double advance(double longest, Homogeneous* middle = nullptr);
  /// As many of those as it takes to reach that time or number of e-folds. Returns false if that fails.
  bool advance_to(double end);

  [[nodiscard]] const ScalarPhysics& physics() const { return *physics_; }
  [[nodiscard]] double now() const { return clock == Clock::efolds ? efolds : t; }
  [[nodiscard]] double a() const { return std::exp(efolds); }
  /// Cosmic time for each unit of the clock.
  [[nodiscard]] double pace() const;
  [[nodiscard]] double speed() const;
  [[nodiscard]] MeanMatter matter() const;
  /// -H' / H^2 of a self-consistent expansion, which accelerates while this is below 1.
  [[nodiscard]] double epsilon() const;
  /// The arguments of the potential, as ScalarContent::variables lists them.
  [[nodiscard]] std::vector<double> variables() const;
  /// V_IJ + M_IJ of real scalars, row by row.
  [[nodiscard]] std::vector<double> masses_with_gravity() const;

  Clock clock;
  double t;
  double efolds;  ///< ln a
  double hubble = 0;
  std::vector<double> phi;
  std::vector<double> velocity;  ///< In cosmic time.
  /// Some step had to be so short that the slope of the potential seems to jump.
  bool has_met_kink = false;

  /// A path that takes more steps than this counts as a failure.
  static constexpr int most_steps = 1'000'000;

 private:
  [[nodiscard]] double kinetic() const;
  /// Finds the potential, and then the Hubble rate unless that is being evolved.
  void evaluate(bool keeps_hubble);

  const ScalarPhysics* physics_;
  const Expansion* expansion_;
  double potential_ = 0;
  std::vector<double> slopes_;
  double next_length_ = HUGE_VAL;
  int steps_ = 0;
};

inline constexpr double most_efolds_of_inflation = 1000;

struct EndOfInflation {
  Homogeneous state;
  double duration;  ///< The e-folds for which it has inflated.
};

/// Where epsilon first rises through 1. Nothing if it does not within that many e-folds.
std::optional<EndOfInflation> end_of_inflation(Homogeneous state, double most_efolds = most_efolds_of_inflation);

}  // namespace templat::detail
