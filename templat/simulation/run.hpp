#pragma once

#include "templat/simulation/request.hpp"

namespace templat::detail {

/// Checks the request, evolves to tMax and writes the outputs. Collective.
void run(Request request, const Communicator& ranks);

}  // namespace templat::detail
