#pragma once

// Lets an outside tool drive our variables through Kokkos's tuning interface, where Kokkos was built with it.

#include "templat/tuning/choices.hpp"

namespace templat::detail {

bool tool_is_tuning();

/// Declares the kernel and the problem as inputs.
std::size_t begin_tool_context(const std::string& kernel, const std::string& problem);
/// The variable is called `name`, and its value is a position in `choices`.
std::size_t request_from_tool(std::size_t context, const std::string& name, const Choices& choices,
                              std::size_t fallback);
void end_tool_context(std::size_t context);

}  // namespace templat::detail
