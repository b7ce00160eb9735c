#include "templat/simulation/start.hpp"

#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/io/text.hpp"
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

void require_same_units(const Checkpoint& saved, const ProgramUnits& units) {
  const auto differ = [](double first, double second) { return std::abs(first - second) > 1e-12 * std::abs(first); };
  if (saved.units && (differ(saved.units->alpha, units.alpha) || differ(saved.units->f_star, units.f_star) ||
                      differ(saved.units->omega_star, units.omega_star)))
    throw InputError(saved.path, " is in the units alpha = ", saved.units->alpha, ", f_star = ", saved.units->f_star,
                     " and omega_star = ", saved.units->omega_star, " GeV, and this run has ", units.alpha, ", ",
                     units.f_star, " and ", units.omega_star, ". Keep the parameters that set them.");
}

/// The rows of a table can change while the keys stay the same.
void require_same_expansion(const Checkpoint& saved, const Expansion& expansion) {
  if (!expansion.is_prescribed()) return;
  const EvolverState& evolver = saved.state.evolver;
  const double t = evolver.clock.time();
  const double a = expansion.prescribed_a(t);
  if (!(std::abs(a / evolver.a - 1) < 1e-4))
    throw InputError(saved.path, " has a = ", evolver.a, " at t = ", t, ", where this run's expansion has a = ", a,
                     ". Keep the expansion, ", expansion.given ? "and any table of it," : "H0, omegaEoS and t0",
                     " of the saved run.");
}

/// CosmoLattice saves some values to six digits.
bool differs_from_saved(const std::string& ours, const std::string& saved) {
  const std::vector<std::string> first = split(ours, " ");
  const std::vector<std::string> second = split(saved, " ");
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    const double value = parse_number(first[i]).value_or(0);
    if (std::abs(value - parse_number(second[i]).value_or(value)) > 1e-5 * std::abs(value)) return true;
  }
  return false;
}

void warn_of_changes(Request& request, const RunSettings& settings) {
  const Checkpoint& saved = *request.saved;
  const auto ours = [&](const std::string& key) { return value_of(settings.resolved, key); };
  for (const char* key : {"gU1s", "gSU2s", "CSU1_charges", "SU2DoubletU1_charges", "SU2DoubletSU2_charges",
                          "alphaLambda_AxionU1", "gAxionU1"})
    if (differs_from_saved(ours(key), saved.parameter(key)))
      warn(concat(key, " differs from that of ", saved.path, ", so the fields will not obey the Gauss law."));
  if (differs_from_saved(ours("sRP"), saved.parameter("sRP")) ||
      differs_from_saved(ours("tRP0"), saved.parameter("tRP0")) ||
      (saved.units && ours("sRP").empty() != saved.parameter("sRP").empty()))
    warn(concat("the resolution-preserving evolution differs from that of ", saved.path, ", so the couplings may jump.",
                ours("tRPMax").empty() ? "" : concat(" It ends at tRPMax = ", ours("tRPMax"), ".")));

  const int singlets = settings.physics.facts.content.singlets;
  if (std::count(saved.arrays.begin(), saved.arrays.end(), concat("scalar_", singlets, "(x)")) > 0)
    warn(concat(saved.path, " has more real scalars than the ", singlets, " of this run. The rest are left out."));

  std::vector<std::string> of_start{"a0",         "kCutOff",     "ICtype_S", "ICtype_U1", "ICtype_SU2",      "lcorr",
                                    "deltaNoise", "doDiffusion", "tmaxdiff", "dtdiff",    "diffusionevolver"};
  for (int f = 0; f < singlets; ++f) of_start.push_back(concat("ext_PS", f));
  // A file that repeats what the saved run was given is no surprise.
  for (const std::string& key : of_start)
    if (request.parameters.source_of(key).value_or(Source::saved) <= Source::file && ours(key) != saved.parameter(key))
      warn(concat(request.parameters.origin_of(key), ": ", key, " has no effect on a saved state."));
}

/// A new run may differ from the saved one in its step, its evolver and, where that makes sense, its expansion.
RunState loaded_state(Request& request, const RunSettings& settings, Matter& matter) {
  const Checkpoint& saved = *request.saved;
  EvolverState evolver = saved.state.evolver;
  const double t = evolver.clock.time();
  if (evolver.clock.dt != settings.dt) evolver.clock = {t, settings.dt, 0};

  const Expansion& expansion = settings.physics.expansion;
  matter.dynamics().set_time({t, evolver.a, evolver.a_dot / std::pow(evolver.a, 1 + expansion.units.alpha)});
  if (expansion.is_prescribed()) {
    evolver.a = expansion.prescribed_a(t);
  } else if (saved.parameter("expansion") == "false" || saved.parameter("fixedBackground") == "true") {
    const EnergySums sums = matter.sums({evolver.a, -evolver.lag});
    evolver.a_dot =
        constrained_a_dot(expansion, sums, evolver.a) - evolver.lag * expansion.acceleration(sums, evolver.a);
    warn(saved.path +
         " did not expand self-consistently. The rate of expansion now comes from the Friedmann equation.");
  } else {
    const double expected = constrained_a_dot(expansion, matter.sums({evolver.a, -evolver.lag}), evolver.a);
    if (evolver.bath == 0 && std::abs(evolver.a_dot - expected) > 0.01 * expected)
      warn(concat(saved.path, " expands at a' = ", evolver.a_dot, ", where the Friedmann equation of this run gives ",
                  expected, ". Check that the model's parameters are those of the saved run."));
  }
  warn_of_changes(request, settings);
  const double dt_before = saved.state.evolver.clock.dt;
  const double frequency = fastest_frequency(settings.physics, evolver.a, matter.mean_curvatures(evolver.a));
  // A homogeneous state may have run safely past the limit of the modes that it lacks.
  if (settings.physics.has_fluctuations() || settings.dt > dt_before)
    require_stable(settings, frequency, t, evolver.a, request.parameters.origin_of("dt"));
  return {evolver, evolver.clock.step};
}

}  // namespace

Plan plan_run(Request& request, const Communicator& ranks) {
  Parameters& parameters = request.parameters;
  RunSettings settings = read_settings(request.model, parameters, request.saved.has_value(), ranks);
  if (request.resumes) require_same_run(request);
  bool at_the_end = false;
  if (request.saved) {
    require_same_units(*request.saved, settings.physics.facts.units);
    require_same_expansion(*request.saved, settings.physics.expansion);
    const double t = request.saved->state.evolver.clock.time();
    if (settings.t_max < t - settings.dt / 2)
      throw InputError(parameters.origin_of("tMax"), ": tMax = ", settings.t_max, " is before t = ", t, " of ",
                       request.saved->path, ". It is the time at which to end: give a later one.");
    at_the_end = settings.t_max < t + settings.dt / 2;
    if (at_the_end) warn(concat(request.saved->path, " is at tMax already. Give a later tMax to go on."));
  }
  Footprint footprint = plan_footprint(settings.physics, ranks, parameters.origin_of("N"));
  if (settings.diffusion) require_stable_diffusion(settings, parameters.origin_of("dtdiff"));
  if (!request.saved)
    require_stable(settings, fastest_frequency_at_start(settings), settings.t0, settings.a0,
                   parameters.origin_of("dt"));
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
    if (!settings.physics.extras.starts.empty()) {
      const double frequency = fastest_frequency(settings.physics, settings.a0, matter.mean_curvatures(settings.a0));
      if (settings.dt >= stable_step(settings, frequency))
        require_stable(settings, frequency, settings.t0, settings.a0, request.parameters.origin_of("dt"));
    }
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
