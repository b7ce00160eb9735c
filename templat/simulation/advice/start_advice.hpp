#pragma once

// What is doubtful about a new run, as far as that is known before its first step.

#include "templat/cosmology/matter.hpp"

namespace templat::detail {

/// The faults that spoil the initial state itself. `energy` is that state's; without it, the vacuum is not judged
/// beside starts by formula.
std::vector<std::string> faults_of_start(const Matter& matter, std::optional<double> energy);

/// What the sectors expect of the run, such as a resonance, and what its lattice will miss of that.
Prediction predict(const Matter& matter);

}  // namespace templat::detail
