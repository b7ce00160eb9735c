#pragma once

#include "bench/report.hpp"
#include "templat/io/parameters.hpp"

namespace templat::app {

/// Reads its keys, measures, and adds to the report. Collective.
using Case = void(detail::Parameters&, const Communicator&, Report&);

Case bench_launch;
Case bench_transfer;
Case bench_stream;
Case bench_reduce;
Case bench_gemm;
Case bench_halo;
Case bench_fft;
Case bench_suite;

struct ModelSpeed {
  std::int64_t side;
  bool single;
  std::string evolver;
  double stages;  ///< Of a Runge-Kutta step. Otherwise 0.
  double sites;
  double bytes_per_site;
  double stream_bytes_per_second;
  // In seconds.
  double step;
  double averages;
  double spectra;
  std::optional<double> catalogues;  ///< If the run lists objects or loops.
  std::optional<double> delta_n;     ///< If the run has deltaN.
};

/// Times the step that `templat run` takes, and its measurements.
ModelSpeed speed_of_model(const std::string& model, const std::vector<std::string>& arguments,
                          const Communicator& ranks);
Report bench_model(const std::string& model, const std::vector<std::string>& arguments, const Communicator& ranks);

/// Throws an InputError unless each rank has room for `bytes`.
void require_room(double bytes, const Communicator& ranks);

inline bool asks_for_float(detail::Parameters& parameters) {
  return parameters.choice("precision", {"double", "float", "single"}) != 0;
}

}  // namespace templat::app
