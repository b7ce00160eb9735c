#pragma once

// The settings that come from environment variables.

#include <string>

#include "templat/core/communicator.hpp"

namespace templat::detail {

/// Empty if the variable is not set.
std::string environment_variable(const char* name);

/// Where tuning results and compiled models are kept. Empty if there is no such place.
std::string cache_directory();

/// Gives every rank the values that rank 0 has for the variables that we read. A launcher often hands the user's
/// variables to the first node alone, and ranks that disagree would wait for each other for ever. Collective.
void share_environment(const Communicator& ranks);

/// How many of its `cores` a rank has to itself, when it shares them evenly with the ranks that may use them too.
/// Collective.
int own_share_of_cores(int cores, const Communicator& ranks);

}  // namespace templat::detail
