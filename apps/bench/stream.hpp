#pragma once

#include "bench/report.hpp"
#include "bench/timing.hpp"

namespace templat::app {

struct Streamed {
  double bytes_per_second;      ///< Read and written, by all ranks together.
  std::vector<double> seconds;  ///< Of each other work.
};

/// Times `others` in turn with the yardstick: each rank streaming `arrays` arrays of `bytes_each`, or as much as it
/// has room for. A CPU updates them in place, and a GPU copies them. Collective.
Streamed time_beside_stream(const std::vector<Work>& others, int arrays, double bytes_each, const Communicator& ranks);

/// Adds the figures that compare a pass over `sites` with the yardstick.
void add_rates(Report& report, double sites, double bytes_per_site, double seconds, double stream_bytes_per_second);

}  // namespace templat::app
