#pragma once

#include <string>
#include <vector>

namespace templat::detail {

/// Of a low-storage scheme: the A, B and c of Williamson's form.
struct RungeKuttaStage {
  double keep;
  double advance;
  double time;
};

struct Scheme {
  enum class Family { leapfrog, velocity_verlet, position_verlet, runge_kutta };

  std::string name;
  Family family;
  int order = 0;
  /// The stages, as shares of a step.
  std::vector<double> weights;
  /// An oscillation of frequency omega is stable while omega dt is below this.
  double stability_bound = 0;
  // Of a Runge-Kutta scheme, whose `weights` are just 1.
  std::vector<RungeKuttaStage> stages;
  double decay_bound = 0;  ///< As the stability bound, for a decay.
};

/// The relative error that the scheme makes in the energy or the frequency of an oscillation with omega dt = `phase`,
/// whichever is larger. Only that of Runge-Kutta grows with the `steps`. Infinite if the step is unstable.
double oscillation_error(const Scheme& scheme, double phase, double steps);

/// The logarithm of the factor by which one Runge-Kutta step changes the power of such an oscillation.
double power_exponent(const Scheme& scheme, double phase);

/// In the order of the numbers that the key `evolver` accepts.
const std::vector<Scheme>& schemes();
const Scheme& scheme_named(const std::string& name);

}  // namespace templat::detail
