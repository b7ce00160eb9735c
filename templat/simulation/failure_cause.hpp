#pragma once

#include "templat/cosmology/evolver.hpp"
#include "templat/simulation/settings.hpp"

namespace templat::detail {

/// Why the state of a run has stopped being finite, and what to do, as far as the steps before it tell.
std::string cause_of_failure(const RunSettings& settings, const Evolver& evolver);

}  // namespace templat::detail
