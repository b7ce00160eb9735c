#pragma once

#include <array>
#include <csignal>

#include "templat/core/communicator.hpp"
#include "templat/core/stopwatch.hpp"

namespace templat::detail {

/// While it lives, SIGTERM, SIGINT and SIGUSR1 only ask the run to stop, as does the end of its time. A second SIGINT
/// ends the program at once.
class StopRequest {
 public:
  StopRequest();
  StopRequest(const StopRequest&) = delete;
  StopRequest& operator=(const StopRequest&) = delete;
  ~StopRequest();

  /// Why the next step should be the last, or nothing. It leaves twice the longest time between two calls before
  /// `most_seconds`. The same on all ranks. Collective.
  std::string reason(double most_seconds, const Communicator& ranks);

 private:
  std::array<struct sigaction, 4> earlier_{};
  Stopwatch since_start_;
  double last_asked_ = -1;
  double longest_gap_ = 0;
};

}  // namespace templat::detail
