#pragma once

#include "templat/core/stopwatch.hpp"
#include "templat/cosmology/evolver.hpp"
#include "templat/simulation/settings.hpp"

namespace templat::detail {

/// Shows how far a run is: as a bar that redraws itself on a terminal, and as plain lines in a log.
class Progress {
 public:
  Progress(const RunSettings& settings, const Clock& clock, std::int64_t last_step, const Communicator& ranks);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void after_step(const Clock& clock);

 private:
  [[nodiscard]] std::string describe(const Clock& clock) const;

  ProgressStyle style_;
  std::int64_t line_interval_;
  std::int64_t first_step_;
  std::int64_t last_step_;
  Stopwatch running_;
  double last_drawn_ = -1;
};

}  // namespace templat::detail
