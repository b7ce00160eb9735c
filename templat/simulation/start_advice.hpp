#pragma once

// What is doubtful about a new run, as far as that is known before its first step.

#include "templat/simulation/settings.hpp"

namespace templat::detail {

/// The faults that spoil the initial state itself. `energy` is that state's; without it, the vacuum is not judged
/// beside starts by formula.
std::vector<std::string> faults_of_start(const RunSettings& settings, std::optional<double> energy);

}  // namespace templat::detail
