#pragma once

// The bubble that neither grows nor shrinks. It solves phi_rr + (d - 1) phi_r / r = dF/dphi, with phi_r(0) = 0, and
// tends to the false vacuum far away.

#include <array>
#include <functional>
#include <string>
#include <vector>

namespace templat_fluid {

/// The free energy F at a value of the field, and its derivative.
using FreeEnergy = std::function<std::array<double, 2>(double phi)>;

struct CriticalBubble {
  std::string fault;  ///< If not empty, why there is none, with the cure.
  double false_vacuum = 0;
  double true_vacuum = 0;
  double spacing = 0;
  /// phi less the false vacuum and its derivative by r, at one radius after another. Beyond them both are 0.
  std::vector<double> profile;
  double radius = 0;  ///< At half its height.
  double action = 0;

  [[nodiscard]] double centre() const { return false_vacuum + profile.at(0); }
};

/// The two vacua are the minima downhill from the two values.
CriticalBubble solve_critical_bubble(const FreeEnergy& free_energy, double near_false, double near_true,
                                     int dimensions);

}  // namespace templat_fluid
