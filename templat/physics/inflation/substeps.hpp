#pragma once

// How a step in e-folds is cut into substeps, and what that will come to in a run.

#include "templat/cosmology/sector_internals.hpp"
#include "templat/physics/scalars/scalar_physics.hpp"

namespace templat::detail {

inline constexpr double most_substeps = 1e5;

/// The mu^2 of a step. It falls no faster than matter dilutes, so that it does not follow a mass through its zeros.
inline double next_mass_squared(double earlier, double present, double dt) {
  return std::max(present, std::exp(-3 * dt) * earlier);
}

/// So many keep the phase of the fastest mode below `phase` in each.
inline double substeps_for(const Universe& universe, const Instant& now, double mass_squared, double dt, double phase) {
  const double frequency = std::sqrt(universe.largest_k_squared() / (now.a * now.a) + mass_squared);
  return std::max(std::ceil(dt * frequency / (now.hubble * phase)), 1.0);
}

/// Takes the homogeneous fields through the steps of a new run of inflation, and says what they will cost and where
/// they will be inaccurate.
void predict_steps(const ScalarPhysics& physics, double phase_per_step, bool stops_at_end, Prediction& prediction);

}  // namespace templat::detail
