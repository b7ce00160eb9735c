#pragma once

#include <string>

namespace templat::app {

/// While one lives, SIGTERM, SIGINT and SIGUSR1 only ask the run to stop. A second SIGINT ends the program at once.
/// There may be only one. It needs no MPI.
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

  /// The name of the signal that this process has received, or nothing.
  static std::string received();
  /// Since it was made.
  static double seconds();
};

}  // namespace templat::app
