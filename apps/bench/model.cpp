#include "bench/cases.hpp"
#include "bench/stream.hpp"
#include "scratch_run.hpp"

namespace templat::app {

using namespace detail;

Report bench_model(const std::string& model, const std::vector<std::string>& arguments, const Communicator& ranks) {
  ScratchRun run(model, arguments, ranks);
  const Universe& universe = run.settings().universe();
  const State::Counts& counts = run.footprint().arrays;
  const int arrays = counts.state + counts.registers;
  const auto stages = static_cast<double>(universe.scheme.stages.size());
  const double words = counts.state - counts.staged + stages * (counts.staged + counts.registers);
  const double sites = universe.geometry.sites();
  restart_tuning(Retune::from_cache);
  const Streamed timed =
      time_beside_stream({[&] { run.step(); }}, arrays, sites * bytes_of(universe.precision) / ranks.size(), ranks);

  Report report(model, ranks);
  report.add("N", static_cast<double>(universe.geometry.side));
  report.add("precision", universe.precision == Precision::single ? "float" : "double");
  report.add("evolver", universe.scheme.name);
  report.add("seconds_per_step", timed.seconds[0]);
  add_rates(report, sites, 2 * words * bytes_of(universe.precision), timed.seconds[0], timed.bytes_per_second);
  report.add("seconds_per_averages", median_seconds({[&] { run.averages(); }}, ranks, 5)[0]);
  report.add("seconds_per_spectra", median_seconds({[&] { run.spectra(); }}, ranks, 3)[0]);
  return report;
}

}  // namespace templat::app
