#include "templat/simulation/run.hpp"

#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/core/machine.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/run_loop.hpp"
#include "templat/simulation/start.hpp"

namespace templat::detail {
namespace {

void announce(const RunSettings& settings, const Decomposition& lattice) {
  const Geometry& geometry = settings.physics.geometry;
  const int ranks = lattice.ranks.size();
  say(concat(settings.model, ": ", geometry.side, "^", geometry.dimensions, " sites, ", settings.scheme.name,
             ", dt = ", settings.dt, ", to t = ", settings.t_max, ", seed ", settings.physics.start.seed, ", on ",
             ranks, ranks == 1 ? " rank" : " ranks", " (", backend_name(), ", ", device_name(), ")"));
}

/// Records that the run has failed, as far as its files can still be written.
void record_failure(Outputs& outputs, const RunError& error) {
  try {
    outputs.end("failed", error.what());
  } catch (const RunError& second) {
    if (std::string(second.what()) != error.what()) warn(second.what());
  }
}

}  // namespace

bool run(Request request, const Communicator& ranks) {
  TimeLedger time;
  StopRequest stop;
  KeptWarnings warnings;
  const Plan plan = plan_run(request, ranks);
  const RunSettings& settings = plan.settings;
  apply_tuning(settings);
  Matter matter(settings.physics, plan.footprint);
  Outputs outputs(request, settings, matter, warnings, ranks);
  if (plan.at_the_end && outputs.are_finished()) return true;
  outputs.check(matter);

  // No earlier output changes until the state is known to be good, or diffusion has something to record.
  const auto record_diffusion = [&](double s, const std::vector<Row>& rows, bool snapshots) {
    const DiffusionSettings& diffusion = settings.diffusion.value();
    outputs.begin();
    if (s == 0) say(concat("Diffusing for ", diffusion.steps, " steps"));
    if (!rows.empty()) outputs.record(s, rows);
    if (snapshots) outputs.snapshots().write(diffusion.snapshot_labels, diffusion_suffix, matter, {}, s, diffusion.dt);
  };
  RunLoop loop(request, settings, matter, outputs, time, start_state(request, settings, matter, record_diffusion));
  loop.check_start();
  if (!settings.pins.empty()) loop.check_pins();
  const std::int64_t first_step = loop.clock().step;
  outputs.begin();
  announce(settings, matter.lattice());

  std::string stopped_by;
  std::string summary;
  try {
    stopped_by = loop.to_the_end(stop);
    const Shape& grid = matter.lattice().grid;
    summary = concat(loop.clock().step - first_step, " steps in ", format_duration(time.seconds()));
    outputs.end(stopped_by.empty() ? "finished" : "stopped",
                concat(summary, " on a grid of ", grid[0], " x ", grid[1], " x ", grid[2], " ranks\n", time.shares()));
  } catch (const RunError& error) {
    record_failure(outputs, error);
    throw;
  }
  say(time.shares());
  if (!stopped_by.empty()) {
    say(concat("Stopped by ", stopped_by, " at t = ", loop.clock().time(), ", after ", summary,
               ". To go on: templat resume ", shell_word(loop.last_save())));
    return false;
  }
  say(concat("Done: ", summary, ". Results: ", settings.output.prefix, "*"));
  if (!loop.last_save().empty()) say("Final state: " + loop.last_save());
  return true;
}

}  // namespace templat::detail
