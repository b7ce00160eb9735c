#include "templat/simulation/start.hpp"

#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/continuation.hpp"
#include "templat/simulation/ledger.hpp"
#include "templat/simulation/run_record.hpp"
#include "templat/simulation/stability.hpp"
#include "templat/tuning/tuner.hpp"

namespace templat::detail {
namespace {

double constrained_a_dot(const Expansion& expansion, const EnergySums& sums, double a) {
  if (expansion.planck_factor(sums) <= 0)
    throw InputError(
        "the non-minimal coupling leaves no positive Planck mass squared at the start. Lower xis or "
        "initial_amplitudes.");
  const double a_dot = expansion.constrained_a_dot(sums, a);
  if (!std::isfinite(a_dot))
    throw InputError("the energy density at the start is ", energy_density(sums, a),
                     ", so the Friedmann equation has no ",
                     "solution. Check initial_amplitudes, initial_momenta and the couplings.");
  return a_dot;
}

RunState new_state(const RunSettings& settings, Matter& matter, const DiffusionObserver& during_diffusion) {
  const Physics& physics = settings.physics;
  const Expansion& expansion = settings.physics.expansion;
  const double a = settings.a0;
  double a_dot = expansion.is_prescribed() ? expansion.prescribed_a_dot(settings.t0)
                                           : constrained_a_dot(expansion, physics.homogeneous_sums(a), a);
  matter.start(a, a_dot);
  if (settings.diffusion) diffuse(*settings.diffusion, matter, during_diffusion);
  if (!expansion.is_prescribed()) a_dot = constrained_a_dot(expansion, matter.sums({a, 0}), a);
  return {{{settings.t0, settings.dt, 0}, a, a_dot, 0}};
}

bool expanded_by_itself(const Checkpoint& saved) {
  for (const char* key : {"scaleFactor", "scaleFactorTable", "expansionStages"})
    if (!saved.parameter(key).empty()) return false;
  return saved.parameter("expansion") != "false" && saved.parameter("fixedBackground") != "true";
}

/// A new run may differ from the saved one in its step, its evolver and, where that makes sense, its expansion.
RunState loaded_state(Request& request, const RunSettings& settings, Matter& matter) {
  const Checkpoint& saved = *request.saved;
  EvolverState evolver = saved.state.evolver;
  const double t = evolver.clock.time();
  if (evolver.clock.dt != settings.dt) evolver.earlier_steps += std::exchange(evolver.clock, {t, settings.dt, 0}).step;
  if (!settings.physics.extras.bath) evolver.bath = 0;

  const Expansion& expansion = settings.physics.expansion;
  matter.dynamics().set_time({t, evolver.a, evolver.a_dot / std::pow(evolver.a, 1 + expansion.units.alpha)});
  if (expansion.is_prescribed()) evolver.a = expansion.prescribed_a(t);
  EnergySums sums = matter.sums({evolver.a, -evolver.lag});
  const bool inhomogeneous = sums.gradient + sums.magnetic > 0 || settings.physics.extras.noise_temperature;
  sums.magnetic += evolver.bath;
  if (!expansion.is_prescribed()) {
    const double expected = constrained_a_dot(expansion, sums, evolver.a);
    if (!expanded_by_itself(saved)) {
      evolver.a_dot = expected - evolver.lag * expansion.acceleration(sums, evolver.a);
      warn(saved.path +
           " did not expand self-consistently. The rate of expansion now comes from the Friedmann equation.");
    } else if (std::abs(evolver.a_dot - expected) > 0.01 * expected) {
      warn(concat(saved.path, " expands at a' = ", evolver.a_dot, ", where the Friedmann equation of this run gives ",
                  expected, ". Check that the model's parameters are those of the saved run."));
    }
  }
  warn_of_changes(request, settings);
  // A homogeneous state may have run safely past the limit of the modes that it lacks.
  if (inhomogeneous || settings.dt > saved.state.evolver.clock.dt) {
    const Frequencies frequencies =
        frequencies_of(settings.physics, evolver.a, matter.mean_curvatures(evolver.a), inhomogeneous);
    require_stable(settings, frequencies, request.parameters.origin_of("dt"));
  }
  return {evolver, evolver.clock.step};
}

/// The first release did not record that stopWhen held. But then its run has finished before tMax, at the checkpoint.
bool has_finished_early(const Checkpoint& saved, const RunSettings& settings) {
  const Clock& clock = saved.state.evolver.clock;
  if (saved.parameter("stopWhen").empty() || Ledger::from_text(saved.state.ledger).appended ||
      parse_number(saved.parameter("tMax")) < clock.time() + clock.dt / 2)
    return false;
  const std::optional<RunRecord> record = RunRecord::read(settings.output.prefix);
  return record && record->status == "finished" && record->last_time == clock.time();
}

/// A run that stopWhen has ended stays ended, unless it is given another condition.
bool keep_stop(Request& request, RunSettings& settings, const Communicator& ranks) {
  RunState& state = request.saved->state;
  if (request.continues_outputs && ranks.root_finds([&] { return has_finished_early(*request.saved, settings); }))
    state.stop_step = state.evolver.clock.step;
  if (!request.resumes || value_of(settings.resolved, "stopWhen") != request.saved->parameter("stopWhen"))
    state.stop_step = 0;
  if (state.stop_step > 0) settings.t_max = std::min(settings.t_max, state.evolver.clock.time_at(state.stop_step));
  return state.stop_step > 0;
}

}  // namespace

Plan plan_run(Request& request, const Communicator& ranks) {
  Parameters& parameters = request.parameters;
  RunSettings settings = read_settings(request.model, parameters, request.saved.has_value(), ranks);
  if (request.resumes) require_same_run(request, settings);
  bool at_the_end = false;
  if (request.saved) {
    require_fitting_state(*request.saved, settings);
    const bool has_stopped = keep_stop(request, settings, ranks);
    const double t = request.saved->state.evolver.clock.time();
    if (settings.t_max < t - settings.dt / 2)
      throw InputError(parameters.origin_of("tMax"), ": tMax = ", settings.t_max, " is before t = ", t, " of ",
                       request.saved->path, ". It is the time at which to end: give a later one.");
    at_the_end = settings.t_max < t + settings.dt / 2;
    if (at_the_end)
      warn(request.saved->path +
           (has_stopped ? " has ended, because stopWhen held. Give stopWhen=0, or another condition, to go on."
                        : " is at tMax already. Give a later tMax to go on."));
  }
  Footprint footprint = plan_footprint(settings.physics, ranks, parameters.origin_of("N"));
  if (settings.diffusion) require_stable_diffusion(settings, parameters.origin_of("dtdiff"));
  if (!request.saved) require_stable(settings, frequencies_at_start(settings), parameters.origin_of("dt"));
  return {std::move(settings), std::move(footprint), at_the_end};
}

void apply_tuning(const RunSettings& settings) {
  if (settings.tuning) set_tuning(*settings.tuning);
  remove_pins();
  for (const auto& [kernel, choices] : settings.pins) pin_tuning(kernel, choices);
}

RunState start_state(Request& request, const RunSettings& settings, Matter& matter,
                     const DiffusionObserver& during_diffusion) {
  if (!request.saved) {
    RunState state = new_state(settings, matter, during_diffusion);
    // Such starts change the masses.
    if (!settings.physics.extras.starts.empty())
      require_stable(settings, frequencies_of(settings.physics, settings.a0, matter.mean_curvatures(settings.a0), true),
                     request.parameters.origin_of("dt"));
    return state;
  }
  const Checkpoint& saved = *request.saved;
  matter.load(
      {saved.path, saved.state.evolver.a, saved.state.evolver.lag, saved.wave_lag,
       [&](const std::string& array) { return std::count(saved.arrays.begin(), saved.arrays.end(), array) > 0; }});
  require_undamaged(saved, matter);
  return request.resumes ? request.saved->state : loaded_state(request, settings, matter);
}

}  // namespace templat::detail
