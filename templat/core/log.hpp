#pragma once

#include <string>
#include <vector>

namespace templat::detail {

// Only rank 0 prints.

/// A line on standard output.
void say(const std::string& line);
/// A line on standard error, after "warning: ".
void warn(const std::string& line);

/// Collects the warnings while it lives, so that a run can store them with its results.
class KeptWarnings {
 public:
  KeptWarnings();
  KeptWarnings(const KeptWarnings&) = delete;
  KeptWarnings& operator=(const KeptWarnings&) = delete;
  ~KeptWarnings();

  /// Those since the last call.
  std::vector<std::string> take();

 private:
  std::vector<std::string> lines_;
  std::vector<std::string>* outer_;
};

/// Drops warnings while it lives.
class QuietWarnings {
 public:
  QuietWarnings();
  QuietWarnings(const QuietWarnings&) = delete;
  QuietWarnings& operator=(const QuietWarnings&) = delete;
  ~QuietWarnings();
};

}  // namespace templat::detail
