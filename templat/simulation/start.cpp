#include "templat/simulation/start.hpp"

#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/cosmology/random_modes.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/advice/stability.hpp"
#include "templat/simulation/input/changed_keys.hpp"
#include "templat/simulation/input/continuation.hpp"
#include "templat/simulation/input/regrid_keys.hpp"
#include "templat/simulation/output/ledger.hpp"
#include "templat/simulation/output/run_record.hpp"

namespace templat::detail {
namespace {

double constrained_a_dot(const Expansion& expansion, const MeanMatter& mean, double a) {
  if (expansion.planck_factor(mean) <= 0)
    throw InputError(
        "the non-minimal coupling leaves no positive Planck mass squared at the start. Lower xis or "
        "initial_amplitudes.");
  const double a_dot = expansion.constrained_a_dot(mean, a);
  if (!std::isfinite(a_dot))
    throw InputError("the energy density at the start is ", mean.density, ", so the Friedmann equation has no ",
                     "solution. Check initial_amplitudes, initial_momenta and the couplings.");
  return a_dot;
}

/// The fluctuations depend on the rate of expansion, and that on the energy. A sector that gives its energy as a field
/// expression knows it only once it has started, so such a run first starts on trial.
double rate_for_start(Matter& matter) {
  const Universe& universe = matter.universe;
  const Expansion& expansion = universe.expansion;
  const double a = universe.a0;
  if (expansion.is_prescribed()) return expansion.prescribed_a_dot(universe.t0);
  if (!matter.engine().has_expressions()) return constrained_a_dot(expansion, matter.homogeneous_matter(a), a);

  const Listening quiet(deaf_listener);
  const double guess = expansion.hubble(a, expansion.constrained_a_dot(matter.homogeneous_matter(a), a));
  matter.start({universe.t0, a, guess > 0 ? guess : 1});
  const double a_dot = constrained_a_dot(expansion, matter.mean_matter({a, 0}), a);
  for (const NamedBlock& array : matter.state.saved_arrays()) set_sites(array.block, 0);
  for (auto& [name, value] : matter.state.numbers) value = 0;
  for (auto& [name, list] : matter.state.lists) list.clear();
  return a_dot;
}

RunState new_state(Matter& matter, const DiffusionObserver& during_diffusion) {
  const Universe& universe = matter.universe;
  const Expansion& expansion = universe.expansion;
  const double a = universe.a0;
  double a_dot = rate_for_start(matter);
  const Instant start{universe.t0, a, expansion.hubble(a, a_dot)};
  matter.start(start);
  matter.require_positive_functions(a, "the start is not valid.");
  if (matter.diffusion) diffuse(*matter.diffusion, matter, during_diffusion, start);
  if (!expansion.is_prescribed()) a_dot = constrained_a_dot(expansion, matter.mean_matter({a, 0}), a);
  return {{{universe.t0, universe.dt, 0}, a, a_dot, 0}};
}

bool expanded_by_itself(const Checkpoint& saved) {
  for (const char* key : {"scaleFactor", "scaleFactorTable", "expansionStages"})
    if (!saved.parameter(key).empty()) return false;
  return saved.parameter("expansion") != "false" && saved.parameter("fixedBackground") != "true";
}

/// Takes a state that was saved in e-folds, with derivatives by cosmic time, to the momenta and the a' of program time.
void leave_efolds(Matter& matter, EvolverState& evolver) {
  evolver.a_dot *= std::pow(evolver.a, matter.universe.units.alpha);
  for (const State::Place& place : matter.state.places) {
    if (!place.is_momentum()) continue;
    place.array()->begin_writing();
    set_sites(place.array()->owned(), 0, {{std::pow(evolver.a, 3), place.array()->owned()}});
  }
}

/// A new run may differ from the saved one in its step, its evolver and, where that makes sense, its expansion.
RunState loaded_state(Request& request, const RunSettings& settings, Matter& matter) {
  const Checkpoint& saved = *request.saved;
  EvolverState evolver = saved.state.evolver;
  if (saved.counts_efolds() && !matter.universe.expansion.counts_efolds) leave_efolds(matter, evolver);
  const double t = evolver.clock.time();
  if (evolver.clock.dt != settings.universe().dt)
    evolver.earlier_steps += std::exchange(evolver.clock, {t, settings.universe().dt, 0}).step;

  const Expansion& expansion = settings.universe().expansion;
  matter.engine().set_time({t, evolver.a, expansion.hubble(evolver.a, evolver.a_dot)});
  if (expansion.is_prescribed()) evolver.a = expansion.prescribed_a(t);
  matter.require_positive_functions(evolver.a, saved.path + " does not fit this model.");
  const Sums sums = matter.engine().sums({evolver.a, -evolver.lag});
  const MeanMatter mean = matter.engine().mean_matter(sums, evolver.a);
  const Character& character = matter.universe.character;
  const bool inhomogeneous = sums.has_gradients() || character.is_stirred || character.has_unseen_modes;
  if (!expansion.is_prescribed()) {
    const double expected = constrained_a_dot(expansion, mean, evolver.a);
    if (!expanded_by_itself(saved)) {
      evolver.a_dot = expected - evolver.lag * expansion.acceleration(mean, evolver.a);
      warn(saved.path +
           " did not expand self-consistently. The rate of expansion now comes from the Friedmann equation.");
    } else if (std::abs(evolver.a_dot - expected) > 0.01 * expected) {
      warn(concat(saved.path, " expands at a' = ", evolver.a_dot, ", where the Friedmann equation of this run gives ",
                  expected, ". Check that the model's parameters are those of the saved run."));
    }
  }
  warn_of_changes(request, settings);
  // A homogeneous state may have run safely past the limit of the modes that it lacks.
  if (inhomogeneous || settings.universe().dt > saved.state.evolver.clock.dt) {
    const Frequencies frequencies = frequencies_on_lattice(matter, evolver.a, inhomogeneous);
    require_stable(settings.universe(), frequencies, request.parameters.origin_of("dt"));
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

/// A run that stopWhen or the end of inflation has ended stays ended, unless it is given another condition.
bool keep_stop(Request& request, RunSettings& settings, const Communicator& ranks) {
  RunState& state = request.saved->state;
  if (request.continues_outputs && ranks.root_finds([&] { return has_finished_early(*request.saved, settings); }))
    state.stop_step = state.evolver.clock.step;
  for (const char* key : {"stopWhen", "stopAtEndOfInflation"})
    if (!request.resumes || value_of(settings.resolved, key) != request.saved->parameter(key)) state.stop_step = 0;
  if (state.stop_step > 0)
    settings.universe().t_max = std::min(settings.universe().t_max, state.evolver.clock.time_at(state.stop_step));
  return state.stop_step > 0;
}

/// The scale factor at a later time. Fields that drive the expansion are taken for dust.
double expected_a(const Matter& matter, const EvolverState& now, double t) {
  Expansion expansion = matter.universe.expansion;
  if (expansion.is_prescribed()) return expansion.prescribed_a(t);
  expansion.kind = Expansion::Kind::fixed;
  expansion.equation_of_state = 0;
  expansion.start = now.clock.time();
  expansion.initial_rate = now.a_dot / now.a;
  const double a = now.a * expansion.prescribed_a(t);
  return std::isnormal(a) ? a : now.a;
}

/// Refuses a later lattice that does not fit, or whose step is unstable. The masses are not known ahead, so they count
/// as at the start, and the run watches the step when it gets there.
std::vector<double> plan_regridding(Request& request, const RunSettings& first, const Footprint& footprint,
                                    const Communicator& ranks) {
  if (first.next_regrid() == nullptr) return {};
  const Universe& universe = first.universe();
  const EvolverState now = request.saved
                               ? request.saved->state.evolver
                               : EvolverState{{universe.t0, universe.dt},
                                              universe.a0,
                                              universe.expansion.constrained_a_dot(
                                                  first.matter->homogeneous_matter(universe.a0), universe.a0)};
  std::vector<double> peaks;
  double held = footprint.needed_bytes;
  for (RunSettings settings = first; settings.next_regrid() != nullptr;) {
    const Regrid regrid = *settings.next_regrid();
    settings = settings_after_regrid(request, settings, now, ranks);
    const Matter& matter = *settings.matter;
    const auto keeps = [&](std::int64_t Schedule::*interval) {
      const double before = static_cast<double>(first.schedule.*interval) * universe.dt;
      return std::abs(static_cast<double>(settings.schedule.*interval) * regrid.dt - before) < 1e-9 * before;
    };
    if (!keeps(&Schedule::averages) || !keeps(&Schedule::spectra))
      warn(concat(origin_of_regrid(request.parameters, "regridDt"), ": the step ", regrid.dt,
                  " does not divide tOutputFreq and tOutputInfreq, so the times of the outputs shift after t = ",
                  regrid.t, ". Choose a step that does."));
    const double needed =
        matter.plan_footprint(ranks, origin_of_regrid(request.parameters, "regridN"), held).needed_bytes;
    peaks.push_back(std::exchange(held, needed) + needed);
    const double k_squared =
        request.saved || matter.universe.character.is_inhomogeneous() ? matter.universe.largest_k_squared() : 0;
    const Frequencies later = matter.frequencies({expected_a(*first.matter, now, regrid.t), k_squared});
    const Frequencies present = matter.frequencies({now.a, k_squared});
    const Frequencies& lower = later.fastest < present.fastest ? later : present;
    // The masses of a saved state are no longer those of its start.
    require_stable(
        matter.universe,
        request.saved
            ? Frequencies{.fastest = std::sqrt(std::max(std::pow(lower.fastest, 2) - std::pow(lower.of_mass, 2), 0.0))}
            : lower,
        concat(origin_of_regrid(request.parameters, "regridDt"), ", at N = ", regrid.side));
  }
  return peaks;
}

}  // namespace

Plan plan_run(Request& request, const Communicator& ranks) {
  Parameters& parameters = request.parameters;
  RunSettings settings = read_settings(request, ranks);
  if (request.resumes) require_same_run(request, settings);
  bool at_the_end = false;
  if (request.saved) {
    require_fitting_state(*request.saved, settings);
    const bool has_stopped = keep_stop(request, settings, ranks);
    const double t = request.saved->state.evolver.clock.time();
    if (settings.universe().t_max < t - settings.universe().dt / 2)
      throw InputError(parameters.origin_of("tMax"), ": tMax = ", settings.universe().t_max, " is before t = ", t,
                       " of ", request.saved->path, ". It is the time at which to end: give a later one.");
    at_the_end = settings.universe().t_max < t + settings.universe().dt / 2;
    if (at_the_end)
      warn(request.saved->path +
           (!has_stopped ? " is at tMax already. Give a later tMax to go on."
            : settings.matter->may_end_run()
                ? " has ended with inflation, or by stopWhen. Give stopAtEndOfInflation=false to go on."
                : " has ended, because stopWhen held. Give stopWhen=0, or another condition, to go on."));
  }
  Footprint footprint = settings.matter->plan_footprint(ranks, parameters.origin_of("N"));
  if (const std::optional<Diffusion>& diffusion = settings.matter->diffusion)
    require_stable_diffusion(*diffusion, settings.universe().geometry, parameters.origin_of("dtdiff"));
  if (!request.saved)
    require_stable(settings.universe(), frequencies_at_start(*settings.matter), parameters.origin_of("dt"));
  std::vector<double> regridding_bytes = plan_regridding(request, settings, footprint, ranks);
  return {std::move(settings), std::move(footprint), at_the_end, std::move(regridding_bytes)};
}

RunState start_state(Request& request, const RunSettings& settings, const DiffusionObserver& during_diffusion) {
  Matter& matter = *settings.matter;
  if (!request.saved) {
    RunState state = new_state(matter, during_diffusion);
    // Such starts change the masses.
    if (matter.universe.character.has_shaped_start)
      require_stable(settings.universe(), frequencies_on_lattice(matter, matter.universe.a0, true),
                     request.parameters.origin_of("dt"));
    return state;
  }
  const Checkpoint& saved = *request.saved;
  matter.load(saved.for_sectors());
  require_undamaged(saved, matter);
  return request.resumes ? request.saved->state : loaded_state(request, settings, matter);
}

}  // namespace templat::detail
