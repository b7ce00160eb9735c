#pragma once

#include "templat/simulation/request.hpp"

namespace templat::detail {

/// Checks the request, evolves to tMax and writes the outputs. Returns false if it was asked to stop before that, and
/// left a checkpoint. Collective.
bool run(Request request, const Communicator& ranks);

}  // namespace templat::detail
