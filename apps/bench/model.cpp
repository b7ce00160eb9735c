#include "bench/cases.hpp"
#include "bench/stream.hpp"
#include "scratch_run.hpp"

namespace templat::app {

using namespace detail;

ModelSpeed speed_of_model(const std::string& model, const std::vector<std::string>& arguments,
                          const Communicator& ranks) {
  ScratchRun run(model, arguments, ranks);
  const Universe& universe = run.settings().universe();
  const State::Counts& counts = run.footprint().arrays;
  const int arrays = counts.state + counts.registers;
  const auto stages = static_cast<double>(universe.scheme.stages.size());
  const double words = counts.state - counts.staged + stages * (counts.staged + counts.registers);
  const double sites = universe.geometry.sites();
  restart_tuning(Retune::from_cache);
  Streamed timed;
  const double seconds = run.seconds_per_step([&](const Work& work) {
    timed = time_beside_stream({work}, arrays, sites * bytes_of(universe.precision) / ranks.size(), ranks);
    return timed.seconds[0];
  });
  const OutputNames& outputs = run.settings().matter->outputs;
  const Work records = [&] { run.records(); };
  return {.side = universe.geometry.side,
          .single = universe.precision == Precision::single,
          .evolver = universe.scheme.name,
          .stages = stages,
          .sites = sites,
          .bytes_per_site = 2 * words * bytes_of(universe.precision),
          .stream_bytes_per_second = timed.bytes_per_second,
          .step = seconds,
          .averages = median_seconds({[&] { run.averages(); }}, ranks, 5)[0],
          .spectra = median_seconds({[&] { run.spectra(); }}, ranks, 3)[0],
          .catalogues = outputs.listings.empty() ? std::nullopt : std::optional(median_seconds({records}, ranks, 3)[0]),
          // A run does this only once, and on a CPU it can take minutes.
          .delta_n = outputs.tables.empty() ? std::nullopt : std::optional(seconds_per_call(records, ranks))};
}

Report bench_model(const std::string& model, const std::vector<std::string>& arguments, const Communicator& ranks) {
  const ModelSpeed speed = speed_of_model(model, arguments, ranks);
  Report report(model, ranks);
  report.add("N", static_cast<double>(speed.side));
  report.add("precision", speed.single ? "float" : "double");
  report.add("evolver", speed.evolver);
  report.add("seconds_per_step", speed.step);
  add_rates(report, speed.sites, speed.bytes_per_site, speed.step, speed.stream_bytes_per_second);
  if (speed.stages > 0) report.add("sites_per_second_in_a_stage", speed.stages * speed.sites / speed.step);
  report.add("seconds_per_averages", speed.averages);
  report.add("seconds_per_spectra", speed.spectra);
  if (speed.catalogues) report.add("seconds_per_catalogues", *speed.catalogues);
  if (speed.delta_n) report.add("seconds_for_delta_n", *speed.delta_n);
  return report;
}

}  // namespace templat::app
