#include "scratch_run.hpp"

#include "templat/simulation/advice/stability.hpp"

namespace templat::app {

using namespace detail;

namespace {

Simulation trial_of(const std::function<Request()>& make_request, const SimulationOptions& options,
                    const std::function<void(Request&, RunSettings&)>& change) {
  return Simulation(std::make_unique<Run>(make_request, options, [&](Request& request) {
    RunSettings settings = read_settings(request, options.ranks);
    settings.matter->diffusion.reset();
    settings.regrids.clear();
    // A step in e-folds is then a single substep, and many thousands of them stay within inflation.
    if (settings.universe().expansion.counts_efolds) settings.universe().dt = 1e-7;
    change(request, settings);
    const Footprint footprint = settings.matter->plan_footprint(options.ranks, request.parameters.origin_of("N"));
    return Plan{settings, footprint, false};
  }));
}

/// The example's step suits its own lattice only.
void choose_step(Request& request, RunSettings& settings) {
  Universe& universe = settings.universe();
  const Frequencies frequencies = frequencies_at_start(*settings.matter);
  // Tuning and timing take many thousands of steps. RK2 amplifies at any step, and a given expansion can raise the
  // frequencies without bound.
  const bool stays_stable = std::isfinite(universe.scheme.stability_bound) && !universe.expansion.is_prescribed();
  const double phase = stays_stable ? 1 : 0.001;
  if (request.parameters.source_of("dt") == Source::example)
    universe.dt = std::min({universe.dt, stable_step(universe.scheme, frequencies) / 2, phase / frequencies.fastest});
  require_stable(universe, frequencies, request.parameters.origin_of("dt"));
}

}  // namespace

ScratchRun::ScratchRun(const std::string& model, const std::vector<std::string>& arguments, const Communicator& ranks)
    : simulation_(trial_of([&] { return request_run(model, arguments, ranks); }, {.ranks = ranks}, choose_step)) {}

ScratchRun::ScratchRun(const Request& request, const std::function<void(Matter&)>& change, const Communicator& ranks)
    : simulation_(trial_of([&] { return request; }, {.ranks = ranks, .on_warning = [](const std::string& /*line*/) {}},
                           [&](Request& own, RunSettings& settings) {
                             own.saved.reset();
                             own.resumes = false;
                             settings.tuning = false;
                             change(*settings.matter);
                           })) {}

}  // namespace templat::app
