#pragma once

#include "templat/core/stopwatch.hpp"
#include "templat/simulation/run_loop.hpp"

namespace templat::app {

/// Shows how far a run is: as a bar that redraws itself on a terminal, and as plain lines in a log.
class Progress {
 public:
  explicit Progress(const detail::Run& run);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void after_step(const detail::Run& run);
  /// Ends the line of the bar, so that other text can follow.
  void end_line();

 private:
  [[nodiscard]] std::string describe(const detail::Run& run) const;

  detail::ProgressStyle style_;

  detail::Stopwatch running_;
  double last_drawn_ = -1;
};

}  // namespace templat::app
