#pragma once

#include <string>

namespace templat::detail {

// Only rank 0 prints.

/// A line on standard output.
void say(const std::string& line);
/// A line on standard error, after "warning: ".
void warn(const std::string& line);

/// Drops warnings while it lives.
class QuietWarnings {
 public:
  QuietWarnings();
  QuietWarnings(const QuietWarnings&) = delete;
  QuietWarnings& operator=(const QuietWarnings&) = delete;
  ~QuietWarnings();
};

}  // namespace templat::detail
