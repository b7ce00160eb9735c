#include <cmath>

#include "bench/timing.hpp"
#include "commands.hpp"
#include "scratch_run.hpp"
#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/core/machine.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/forecast.hpp"
#include "templat/simulation/identity.hpp"
#include "templat/simulation/resonance.hpp"
#include "templat/simulation/start_advice.hpp"
#include "templat/simulation/step_watch.hpp"

namespace templat::app {
namespace {

using namespace detail;

void describe_lattice(const RunSettings& settings) {
  const Geometry& geometry = settings.physics.geometry;
  const ProgramUnits& units = settings.physics.facts.units;
  say(concat("\n# units: alpha = ", units.alpha, ", f_star = ", units.f_star, " GeV, omega_star = ", units.omega_star,
             " GeV"));
  say(concat("# resolution: dx = ", geometry.dx, ", k from ", geometry.k_ir, " to ", std::numbers::pi / geometry.dx,
             " along an axis, and to ", std::sqrt(geometry.dimensions) * std::numbers::pi / geometry.dx,
             " in the corner"));
}

void describe_resonance(const RunSettings& settings) {
  const std::optional<Resonance> resonance = predict_resonance(settings);
  if (!resonance)
    return say(can_predict_resonance(settings.physics) ? "# resonance: none found that grows by more than e^4"
                                                       : "# resonance: not predicted for this kind of run");
  say(concat("# resonance: by t = ", rounded(resonance->until, 3), ", linear theory amplifies ", resonance->field,
             " from k = ", rounded(resonance->least_k, 2), " to ", rounded(resonance->greatest_k, 2), ", most at ",
             rounded(resonance->peak_k, 3), ", by e^", format_fixed(resonance->peak_exponent, 0),
             "; the amplitude there grows at a mean rate of ", rounded(resonance->peak_rate, 2)));
  if (const auto warning = resonance_warning(*resonance, settings)) warn(*warning);
}

void describe_start(const RunSettings& settings) {
  const Physics& physics = settings.physics;
  const Frequencies frequencies = frequencies_at_start(settings);
  if (std::isfinite(settings.scheme.stability_bound))
    say(concat("# stability: at the start, ", settings.scheme.name, " needs dt < ",
               stable_step(settings, frequencies)));
  const double a = settings.a0;
  const double a_dot = physics.expansion.is_prescribed()
                           ? physics.expansion.prescribed_a_dot(settings.t0)
                           : physics.expansion.constrained_a_dot(physics.homogeneous_sums(a), a);
  for (const std::string& fault : faults_of_start(settings, std::nullopt)) warn(fault);
  for (const std::string& warning : StepWatch(settings).judge(frequencies, settings.t0, a_dot / a)) warn(warning);
  describe_resonance(settings);
}

/// The run with the same dx on a lattice that takes a moment, and is yet too large for the caches.
RunSettings small_copy(RunSettings settings, const Communicator& ranks) {
  Physics& physics = settings.physics;
  Geometry& geometry = physics.geometry;
  const double words = (runs_on_gpu() ? 6e7 : 4e6 * std::sqrt(host_threads())) * ranks.size();
  const double sites = words / (2 * physics.facts.content.field_arrays() + (physics.waves ? 10 : 0));
  const auto side = std::min(
      geometry.side, std::max<std::int64_t>(std::llround(std::pow(sites, 1.0 / geometry.dimensions) / 16), 1) * 16);
  geometry.k_ir *= static_cast<double>(geometry.side) / static_cast<double>(side);
  geometry.side = side;
  settings.diffusion.reset();
  return settings;
}

void describe_costs(const Request& request, const Plan& plan, const Communicator& ranks) {
  const RunSettings& settings = plan.settings;
  const Footprint& footprint = plan.footprint;
  // The code and buffers of HDF5 and FFTW are not resident until they are used.
  const double library_bytes = runs_on_gpu() ? 0 : 6e6;
  say(concat(
      "# memory: ", format_bytes(footprint.needed_bytes + footprint.spare_bytes + resident_bytes() + library_bytes),
      " a rank at its peak, of ", format_bytes(footprint.free_bytes + resident_bytes()), " free",
      footprint.spare_bytes > 0 ? concat("; it can do with ", format_bytes(footprint.spare_bytes), " less") : ""));

  set_tuning(false);
  const Stopwatch starting;
  const QuietWarnings quiet;
  ScratchRun trial(small_copy(settings, ranks), ranks);
  const double start = ranks.max(starting.seconds());
  const double step = median_seconds({[&] { trial.step(); }}, ranks, 3)[0];
  const std::vector<double> measuring = median_seconds({[&] { trial.averages(); }, [&] { trial.spectra(); }}, ranks, 1);

  const Workload work = workload_of(settings, request.saved ? request.saved->state.evolver.clock.time() : settings.t0);
  const double diffusion =
      !settings.diffusion
          ? 0
          : static_cast<double>(settings.diffusion->steps * std::ssize(settings.diffusion->scheme.stages));
  const Geometry& small = trial.settings().physics.geometry;
  const double seconds =
      (start + (work.steps + diffusion) * step + work.averages * measuring[0] + work.spectra * measuring[1]) *
      settings.physics.geometry.sites() / small.sites();
  say(concat("# disk: ", format_bytes(disk_bytes(plan, work, trial.size())), " at its peak"));
  say(concat("# time: about ", format_duration(seconds), " for ", format_exactly(work.steps), " steps on ",
             ranks.size(), ranks.size() == 1 ? " rank" : " ranks",
             ", without writing arrays, from a few steps at N = ", small.side));
}

}  // namespace

void check(const Arguments& arguments) {
  const Communicator ranks;
  Request request = request_run(arguments.subject, arguments.words, ranks);
  const Plan plan = plan_run(request, ranks);
  // What is not a parameter is a comment, so the output is a parameter file.
  for (const auto& [key, value] : plan.settings.resolved)
    if (!value.empty() && key != "input") say(concat(key, " = ", as_value(value)));
  describe_lattice(plan.settings);
  say("# free: " + free_keys());
  if (!request.saved) describe_start(plan.settings);
  try {
    describe_costs(request, plan, ranks);
  } catch (const std::runtime_error& error) {
    warn(concat("a short trial failed, so disk use and run time are not known: ", error.what()));
  }
}

}  // namespace templat::app
