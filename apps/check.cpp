#include <cmath>

#include "bench/timing.hpp"
#include "commands.hpp"
#include "scratch_run.hpp"
#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/core/machine.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/advice/forecast.hpp"
#include "templat/simulation/input/identity.hpp"

#include "templat/simulation/advice/start_advice.hpp"
#include "templat/simulation/advice/step_watch.hpp"

namespace templat::app {
namespace {

using namespace detail;

void describe_lattice(const RunSettings& settings) {
  const Geometry& geometry = settings.universe().geometry;
  const ProgramUnits& units = settings.universe().units;
  say(concat("\n# units: alpha = ", units.alpha, ", f_star = ", units.f_star, " GeV, omega_star = ", units.omega_star,
             " GeV"));
  say(concat("# resolution: dx = ", geometry.dx, ", k from ", geometry.k_ir, " to ", std::numbers::pi / geometry.dx,
             " along an axis, and to ", std::sqrt(geometry.dimensions) * std::numbers::pi / geometry.dx,
             " in the corner"));
}

/// Returns the work that the sectors expect beyond the steps, as a number of steps.
double describe_start(const Matter& matter) {
  const Universe& universe = matter.universe;
  const Expansion& expansion = universe.expansion;
  const Frequencies frequencies = frequencies_at_start(matter);
  if (std::isfinite(universe.scheme.stability_bound) || frequencies.decay > 0)
    say(concat("# stability: at the start, ", universe.scheme.name, " needs dt < ",
               stable_step(universe.scheme, frequencies)));
  const double a = universe.a0;
  const double a_dot = expansion.is_prescribed() ? expansion.prescribed_a_dot(universe.t0)
                                                 : expansion.constrained_a_dot(matter.homogeneous_matter(a), a);
  for (const std::string& fault : faults_of_start(matter, std::nullopt)) warn(fault);
  for (const std::string& warning : StepWatch(matter).judge(frequencies, universe.t0, a_dot / a)) warn(warning);
  const Prediction prediction = predict(matter);
  for (const std::string& note : prediction.notes) say("# " + note);
  for (const std::string& warning : prediction.warnings) warn(warning);
  return prediction.extra_steps;
}

/// Keeps dx, on a lattice that takes a moment and is yet too large for the caches.
void shrink(Matter& matter, const Communicator& ranks) {
  Geometry& geometry = matter.universe.geometry;
  const double words = (runs_on_gpu() ? 6e7 : 4e6 * std::sqrt(host_threads())) * ranks.size();
  const double sites = words / matter.state.counts().state;
  const auto side = std::min(
      geometry.side, std::max<std::int64_t>(std::llround(std::pow(sites, 1.0 / geometry.dimensions) / 16), 1) * 16);
  geometry.k_ir *= static_cast<double>(geometry.side) / static_cast<double>(side);
  geometry.side = side;
}

/// `request` is as it was before the plan was made.
void describe_costs(const Request& request, const Plan& plan, double extra_steps, const Communicator& ranks) {
  const RunSettings& settings = plan.settings;
  const Footprint& footprint = plan.footprint;
  // The code and buffers of HDF5 and FFTW are not resident until they are used.
  const double library_bytes = runs_on_gpu() ? 0 : 6e6;
  say(concat(
      "# memory: ", format_bytes(footprint.needed_bytes + footprint.spare_bytes + resident_bytes() + library_bytes),
      plan.regridding_bytes.empty() ? " a rank at its peak, of " : " a rank on the first lattice, of ",
      format_bytes(footprint.free_bytes + resident_bytes()), " free",
      footprint.spare_bytes > 0 ? concat("; it can do with ", format_bytes(footprint.spare_bytes), " less") : ""));

  for (std::size_t i = 0; i < plan.regridding_bytes.size(); ++i) {
    const Regrid& regrid = settings.regrids[settings.regrids_done + i];
    say(concat("# regridding: to N = ", regrid.side, " and dt = ", regrid.dt, " at t = ", regrid.t, ", which needs ",
               format_bytes(plan.regridding_bytes[i] + resident_bytes() + library_bytes), " a rank for both lattices"));
  }

  const Stopwatch starting;
  ScratchRun trial(
      request, [&](Matter& matter) { shrink(matter, ranks); }, ranks);
  const double start = ranks.max(starting.seconds());
  const double step = trial.seconds_per_step([&](const Work& work) { return median_seconds({work}, ranks, 3)[0]; });
  const std::vector<double> measuring = median_seconds({[&] { trial.averages(); }, [&] { trial.spectra(); }}, ranks, 1);

  const Workload work =
      workload_of(settings, request.saved ? request.saved->state.evolver.clock.time() : settings.universe().t0);
  const std::optional<Diffusion>& flow = settings.matter->diffusion;
  const double diffusion = flow ? static_cast<double>(flow->steps * std::ssize(flow->scheme.stages)) : 0;
  const Geometry& small = trial.settings().universe().geometry;
  const double seconds = (start + (work.steps * work.sites_in_step + diffusion + extra_steps) * step +
                          (work.averages * measuring[0] + work.spectra * measuring[1]) * work.sites_in_measurement) *
                         settings.universe().geometry.sites() / small.sites();
  const MeasurementSize size = trial.size();
  if (const double copies = background_bytes(plan, work, size) / ranks.size(); copies > 0)
    say(concat("# background writing: ", format_bytes(copies), " more of the host's memory a rank, if that is free"));
  say(concat("# disk: ", format_bytes(disk_bytes(plan, work, size)), " at its peak"));
  say(concat("# time: about ", format_duration(seconds), " for ", format_exactly(work.steps), " steps on ",
             ranks.size(), ranks.size() == 1 ? " rank" : " ranks",
             ", without writing arrays, from a few steps at N = ", small.side));
}

}  // namespace

void check(const Arguments& arguments) {
  const Communicator ranks;
  Request request = request_run(arguments.subject, arguments.words, ranks);
  const Request unread = request;
  const Plan plan = plan_run(request, ranks);
  // What is not a parameter is a comment, so the output is a parameter file.
  for (const auto& [key, value] : plan.settings.resolved)
    if (!value.empty() && key != "input") say(concat(key, " = ", as_value(value)));
  describe_lattice(plan.settings);
  say("# free: " + free_keys(plan.settings.keys));
  const double extra_steps = request.saved ? 0 : describe_start(*plan.settings.matter);
  try {
    describe_costs(unread, plan, extra_steps, ranks);
  } catch (const std::runtime_error& error) {
    warn(concat("a short trial failed, so disk use and run time are not known: ", error.what()));
  }
}

}  // namespace templat::app
