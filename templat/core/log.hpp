#pragma once

#include <string>

namespace templat::detail {

// Only rank 0 prints.

/// A line on standard output.
void say(const std::string& line);
/// A line on standard error, after "warning: ".
void warn(const std::string& line);

}  // namespace templat::detail
