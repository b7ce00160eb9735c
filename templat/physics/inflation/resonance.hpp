#pragma once

// Which modes a run will amplify, in linear theory: each field's modes in its own mass on the homogeneous background.

#include "templat/physics/scalars/scalar_physics.hpp"

namespace templat::detail {

struct Resonance {
  std::string field;
  double until;          ///< The time up to which it was followed: tMax, or less once the modes would act back.
  double peak_k;         ///< Where the amplified modes hold the most energy per unit ln k.
  double peak_exponent;  ///< The logarithm of the occupation number there.
  double peak_rate;      ///< The mean rate at which their amplitude grew.
  // The wavenumbers whose exponent and energy are within half of that exponent of the peak's lie between these.
  double least_k;
  double greatest_k;
  /// The largest exponent among those of these modes that the lattice has and that start with fluctuations.
  double best_on_lattice;
};

/// Linear theory here has canonical fields, few of them, and nothing but their potential that acts on them.
bool can_predict_resonance(const ScalarPhysics& physics);

/// Of the field whose modes gain the most energy, if any grow by more than e^4. For a new run.
std::optional<Resonance> predict_resonance(const ScalarPhysics& physics);

/// What the lattice misses of a resonance that grows by more than e^8, if anything. The last
/// argument gives the limit of dt for another lattice spacing.
std::optional<std::string> resonance_warning(const Resonance& resonance, const Universe& universe,
                                             const std::function<double(double dx)>& stable_step_with);

}  // namespace templat::detail
