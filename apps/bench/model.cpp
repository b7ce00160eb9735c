#include "bench/cases.hpp"
#include "bench/stream.hpp"
#include "scratch_run.hpp"

namespace templat::app {

using namespace detail;

Report bench_model(const std::string& model, const std::vector<std::string>& arguments, const Communicator& ranks) {
  ScratchRun run(model, arguments, ranks);
  const Physics& physics = run.settings().physics;
  const Footprint& footprint = run.footprint();
  const int arrays = footprint.state_arrays + footprint.register_arrays;
  const auto stages = static_cast<double>(run.settings().scheme.stages.size());
  const double words =
      footprint.state_arrays - footprint.staged_arrays + stages * (footprint.staged_arrays + footprint.register_arrays);
  const double sites = physics.geometry.sites();
  restart_tuning(Retune::from_cache);
  const Streamed timed =
      time_beside_stream({[&] { run.step(); }}, arrays, sites * bytes_of(physics.precision) / ranks.size(), ranks);

  Report report(model, ranks);
  report.add("N", static_cast<double>(physics.geometry.side));
  report.add("precision", physics.precision == Precision::single ? "float" : "double");
  report.add("evolver", run.settings().scheme.name);
  report.add("seconds_per_step", timed.seconds[0]);
  add_rates(report, sites, 2 * words * bytes_of(physics.precision), timed.seconds[0], timed.bytes_per_second);
  report.add("seconds_per_averages", median_seconds({[&] { run.averages(); }}, ranks, 5)[0]);
  report.add("seconds_per_spectra", median_seconds({[&] { run.spectra(); }}, ranks, 3)[0]);
  return report;
}

}  // namespace templat::app
