#pragma once

#include "templat/simulation/settings.hpp"

namespace templat::detail {

/// The largest eigenvalue of minus the Laplacian.
double largest_k_squared(const Physics& physics);

/// The oscillations that the step must follow, in program time.
struct Frequencies {
  double fastest = 0;   ///< Of any mode that the matter has.
  double of_mass = 0;   ///< Of the longest modes of the heaviest field.
  double of_waves = 0;  ///< The fastest of gravitational waves that take a leapfrog step of their own, or else 0.
};

/// At scale factor `a` and these masses squared. A state that is not `inhomogeneous` has no other modes, nor any waves.
Frequencies frequencies_of(const Physics& physics, double a, const std::vector<double>& masses_squared,
                           bool inhomogeneous);

/// The same at the start of a new run. In a homogeneous one, only the fields that move count.
Frequencies frequencies_at_start(const RunSettings& settings);

/// The step past which one of them grows. RK2 sets no such limit on the matter: it amplifies at any step.
inline double stable_step(const RunSettings& settings, const Frequencies& frequencies) {
  return std::min(settings.scheme.stability_bound / frequencies.fastest, 2 / frequencies.of_waves);
}

/// Throws an InputError that starts with `dt_origin` if dt is unstable.
void require_stable(const RunSettings& settings, const Frequencies& frequencies, const std::string& dt_origin);

}  // namespace templat::detail
