#pragma once

// A step's last pass also begins the next step, and some of its work may still wait. A run that knows of a checkpoint
// in advance ends the step cleanly. Simulation::save comes afterwards, and so saves what is under way, as a list of
// numbers.

#include <vector>

#include "templat/cosmology/matter.hpp"
#include "templat/cosmology/stepping/evolver.hpp"

namespace templat::detail {

/// Empty if the evolver is closed.
std::vector<double> unfinished_step_of(const Evolver& evolver, Matter& matter);

/// The state that the evolver had, of which `saved` is the description for other runs.
EvolverState evolver_state_in(const std::vector<double>& step, EvolverState saved);

/// How far the momenta of the Follower were behind its fields.
double follower_lag_in(const std::vector<double>& step);

/// For an evolver that was made from that state, and the arrays as they were saved.
void take_up_step(const std::vector<double>& step, const EvolverState& saved, Evolver& evolver, Matter& matter);

}  // namespace templat::detail
