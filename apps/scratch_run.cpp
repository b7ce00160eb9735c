#include "scratch_run.hpp"

#include <cmath>

#include "templat/simulation/stability.hpp"

namespace templat::app {
namespace {

using namespace detail;

RunSettings settings_for(Request& request, const Communicator& ranks) {
  RunSettings settings = read_settings(request.model, request.parameters, request.saved.has_value(), ranks);
  // The example's step suits its own lattice only.
  const Frequencies frequencies = frequencies_at_start(settings);
  // RK2 amplifies at any step, and tuning takes thousands of them.
  const double phase = std::isfinite(settings.scheme.stability_bound) ? 1 : 0.01;
  if (request.parameters.source_of("dt") == Source::example)
    settings.dt = std::min(settings.dt, std::min(stable_step(settings, frequencies) / 2, phase / frequencies.fastest));
  settings.diffusion.reset();
  require_stable(settings, frequencies, request.parameters.origin_of("dt"));
  apply_tuning(settings);
  return settings;
}

}  // namespace

ScratchRun::ScratchRun(const std::string& model, const std::vector<std::string>& arguments, const Communicator& ranks)
    : request_(request_run(model, arguments, ranks)),
      settings_(settings_for(request_, ranks)),
      footprint_(plan_footprint(settings_.physics, ranks, request_.parameters.origin_of("N"))),
      matter_(settings_.physics, footprint_),
      evolver_(matter_.dynamics(), settings_.physics.expansion, settings_.scheme,
               start_state(request_, settings_, matter_).evolver, matter_.follower(), matter_.dissipation()) {}

ScratchRun::ScratchRun(RunSettings settings, const Communicator& ranks)
    : settings_(std::move(settings)),
      footprint_(plan_footprint(settings_.physics, ranks, "the trial")),
      matter_(settings_.physics, footprint_),
      evolver_(matter_.dynamics(), settings_.physics.expansion, settings_.scheme,
               start_state(request_, settings_, matter_).evolver, matter_.follower(), matter_.dissipation()) {}

}  // namespace templat::app
