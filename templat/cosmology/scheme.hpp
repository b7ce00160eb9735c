#pragma once

#include <string>
#include <vector>

namespace templat::detail {

struct Scheme {
  enum class Family { leapfrog, velocity_verlet, position_verlet, runge_kutta };

  std::string name;
  Family family;
  int order = 0;
  /// The stages, as shares of a step.
  std::vector<double> weights;
  /// An oscillation of frequency omega is stable while omega dt is below this.
  double stability_bound = 0;
};

/// In the order of the numbers that the key `evolver` accepts.
const std::vector<Scheme>& schemes();
const Scheme& scheme_named(const std::string& name);

}  // namespace templat::detail
