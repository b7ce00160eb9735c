#pragma once

#include "templat/core/communicator.hpp"

namespace templat::detail {

/// While one lives, SIGTERM, SIGINT and SIGUSR1 only ask the run to stop. A second SIGINT ends the program at once.
/// They may be nested: signals and the time of the job count from the outermost. It needs no MPI.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  /// Keeps requests waiting until `listen`. The libraries that MPI or a GPU's driver loads may set handlers of their
  /// own, which would swallow them.
  static void hold();
  /// Sets our handlers again, and lets requests in.
  static void listen();
};

/// Tells a run when a signal or the end of its time asks it to stop.
class StopRequest {
 public:
  /// Why the next step should be the last, or nothing. It leaves twice the longest time between two calls before
  /// `most_seconds`. The same on all ranks. Collective.
  std::string reason(double most_seconds, const Communicator& ranks);

 private:
  StopSignals signals_;
  double last_asked_ = -1;
  double longest_gap_ = 0;
};

}  // namespace templat::detail
