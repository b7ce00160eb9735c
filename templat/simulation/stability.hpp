#pragma once

#include "templat/simulation/settings.hpp"

namespace templat::detail {

/// The step past which the fastest mode of the lattice grows, at scale factor `a` and these masses squared.
double stable_step(const RunSettings& settings, double a, const std::vector<double>& masses_squared);

/// The same at the start of a new run. Without fluctuations only the homogeneous fields that move count.
double stable_step_at_start(const RunSettings& settings);

/// Throws an InputError that starts with `dt_origin` unless dt is below `limit`.
void require_stable(const RunSettings& settings, double limit, const std::string& dt_origin);

}  // namespace templat::detail
