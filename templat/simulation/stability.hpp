#pragma once

#include "templat/simulation/settings.hpp"

namespace templat::detail {

/// The largest eigenvalue of minus the Laplacian.
double largest_k_squared(const Physics& physics);

/// Of the lattice's fastest mode in program time, at scale factor `a` and these masses squared.
double fastest_frequency(const Physics& physics, double a, const std::vector<double>& masses_squared);

/// The same at the start of a new run. Without fluctuations only the homogeneous fields that move count.
double fastest_frequency_at_start(const RunSettings& settings);

/// The step past which an oscillation of that frequency grows. RK2 has none: it amplifies at any step.
inline double stable_step(const RunSettings& settings, double frequency) {
  return settings.scheme.stability_bound / frequency;
}

/// Throws an InputError that starts with `dt_origin` if dt is unstable at `t` and `a`. For RK2, warns of the growth
/// from `t` to tMax.
void require_stable(const RunSettings& settings, double frequency, double t, double a, const std::string& dt_origin);

}  // namespace templat::detail
