#pragma once

// What a run may change when it goes on from a saved state.

#include "templat/simulation/input/request.hpp"
#include "templat/simulation/input/settings.hpp"

namespace templat::detail {

/// For `resume`, which may change the free keys and the schedule, and add measurements. Throws an InputError for any
/// other change, with a way to make it.
void require_same_run(Request& request, const RunSettings& settings);

/// For `resume` and `load_file`. Throws an InputError if the saved state would mean something else in this run.
void require_fitting_state(const Checkpoint& saved, const RunSettings& settings);

/// For `load_file`: the changes that have no effect, that break a constraint, or that nobody typed.
void warn_of_changes(Request& request, const RunSettings& settings);

}  // namespace templat::detail
