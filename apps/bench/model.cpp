#include "bench/cases.hpp"
#include "bench/timing.hpp"
#include "templat/simulation/stability.hpp"
#include "templat/simulation/start.hpp"

namespace templat::app {

using namespace detail;

Report bench_model(const std::string& model, const std::vector<std::string>& arguments, const Communicator& ranks) {
  Request request = request_run(model, arguments, ranks);
  RunSettings settings = read_settings(model, request.parameters, request.saved.has_value(), ranks);
  // The example's step suits its own lattice only.
  const double limit = stable_step_at_start(settings);
  if (request.parameters.source_of("dt") == Source::example) settings.dt = std::min(settings.dt, limit / 2);
  require_stable(settings, limit, request.parameters.origin_of("dt"));

  const Physics& physics = settings.physics;
  const Footprint footprint = plan_footprint(physics, ranks, request.parameters.origin_of("N"));
  const int arrays = 2 * physics.model->scalars();
  const double sites = physics.geometry.sites();
  const double bytes_per_site = 2.0 * arrays * bytes_of(physics.precision);
  const double stream = stream_bytes_per_second(arrays, sites * bytes_of(physics.precision) / ranks.size(), ranks);

  const std::unique_ptr<Matter> matter = make_matter(physics, footprint);
  Evolver evolver(matter->dynamics(), settings.expansion, settings.scheme,
                  start_state(request, settings, *matter).evolver);
  const double step_seconds = median_seconds([&] { evolver.step(Then::go_on); }, ranks, 25);
  evolver.step(Then::measure);

  Report report(model, ranks);
  report.add("N", static_cast<double>(physics.geometry.side));
  report.add("precision", physics.precision == Precision::single ? "float" : "double");
  report.add("evolver", settings.scheme.name);
  report.add("seconds_per_step", step_seconds);
  report.add("sites_per_second", sites / step_seconds);
  report.add("bytes_per_site", bytes_per_site);
  report.add("stream_bytes_per_second", stream);
  report.add("fraction_of_stream", sites / step_seconds * bytes_per_site / stream);
  report.add("seconds_per_averages", median_seconds([&] { matter->averages(evolver.moment()); }, ranks, 5));
  report.add("seconds_per_spectra", median_seconds([&] { matter->spectra(evolver.moment(), 0); }, ranks, 3));
  return report;
}

}  // namespace templat::app
