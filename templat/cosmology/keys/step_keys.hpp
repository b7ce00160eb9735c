#pragma once

// For the keys that choose a time scheme, or give a time that stands for a number of steps.

#include "templat/cosmology/keys/input.hpp"
#include "templat/cosmology/universe.hpp"
#include "templat/numerics/scheme.hpp"

namespace templat::detail {

inline constexpr double most_steps = 1e15;

Scheme read_scheme(Input& input, const std::string& key);

/// In steps of `dt`, and at least 1.
std::int64_t read_interval(Input& input, const std::string& key, double dt);
/// The same in steps of the run. It keeps its length in time when regridding changes the step.
std::int64_t read_interval(Input& input, const std::string& key, const Universe& universe);
/// Steps of the key dt, as steps of the present lattice.
std::int64_t in_present_steps(std::int64_t steps, const Universe& universe);

}  // namespace templat::detail
