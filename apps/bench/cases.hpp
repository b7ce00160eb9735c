#pragma once

#include "bench/report.hpp"

namespace templat::app {

/// The bytes read and written in a second by all ranks together, each streaming `arrays` arrays of `bytes_each`:
/// on a CPU updating them in place, on a GPU copying them. Collective.
double stream_bytes_per_second(int arrays, double bytes_each, const Communicator& ranks);

/// Times the step that `templat run` takes, and its measurements.
Report bench_model(const std::string& model, const std::vector<std::string>& arguments, const Communicator& ranks);

}  // namespace templat::app
