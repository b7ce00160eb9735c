#pragma once

#include "templat/cosmology/matter.hpp"
#include "templat/cosmology/stepping/evolver.hpp"

namespace templat::detail {

/// Why the state of a run has stopped being finite, and what to do, as far as the steps before it tell.
std::string cause_of_failure(Matter& matter, const Evolver& evolver);

}  // namespace templat::detail
