#include "templat/simulation/run.hpp"

#include <cmath>
#include <filesystem>

#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/core/machine.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/background_rows.hpp"
#include "templat/simulation/health.hpp"
#include "templat/simulation/outputs.hpp"
#include "templat/simulation/progress.hpp"
#include "templat/simulation/snapshots.hpp"
#include "templat/simulation/stability.hpp"
#include "templat/simulation/start.hpp"
#include "templat/simulation/stop_request.hpp"
#include "templat/simulation/time_ledger.hpp"
#include "templat/tuning/tuner.hpp"

namespace templat::detail {
namespace {

/// With a number added rather than replacing a file.
std::string unused_path(const std::string& stem, const Communicator& ranks) {
  std::string path = stem + ".h5";
  ranks.on_root([&] {
    for (int copy = 2; std::filesystem::exists(path); ++copy) path = concat(stem, "_", copy, ".h5");
  });
  ranks.broadcast(path);
  return path;
}

class RunLoop {
 public:
  RunLoop(const RunSettings& settings, Matter& matter, Outputs& outputs, TimeLedger& time, const RunState& state)
      : settings_(settings),
        matter_(matter),
        outputs_(outputs),
        time_(time),
        health_(settings.physics),
        state_(state),
        evolver_(matter.dynamics(), settings.physics.expansion, settings.scheme, state.evolver, matter.follower(),
                 matter.dissipation()),
        last_step_(std::max(static_cast<std::int64_t>(std::ceil((settings.t_max - clock().origin) / settings.dt - 0.5)),
                            clock().step)) {}

  void check_start(bool is_resumed) {
    const double energy = energy_density(matter_.sums(evolver_.moment()), evolver_.moment().a) + evolver_.state().bath;
    if (!std::isfinite(energy))
      throw InputError("the energy at the start is not finite. Check the initial values, or the file that was loaded.");
    if (!is_resumed) state_.first_energy = energy;
  }

  /// Launches each kernel once, changing nothing, so that a bad pin is refused before any output.
  void check_pins() {
    const Moment moment{evolver_.moment().a};
    matter_.dynamics().sweep({}, {moment.a});
    matter_.diagnostics(matter_.averages(moment));
    matter_.spectra(moment, {});
    std::vector<std::string> unused = unused_pins();
    // These run only when the fields move.
    for (const char* kernel : {"general.drift ", "links.drift ", "stage.update ", "links.update ", "waves.stress "})
      std::erase_if(unused,
                    [&](const std::string& pin) { return !settings_.physics.is_plain() && pin.starts_with(kernel); });
    if (!unused.empty())
      throw InputError("tuningPin: this run has no ", join(unused, ", and no "),
                       ". `templat tune` lists its kernels and variables.");
  }

  /// Returns why it stopped before the end, if it did. It has then saved its state in `stop_file`.
  std::string to_the_end(bool from_saved_state, StopRequest& stop, const std::string& stop_file,
                         const Communicator& ranks) {
    Progress progress(settings_, clock(), last_step_, ranks);
    if (clock().step == last_step_) save_final(ranks);
    // A saved state is measured open, as it was in the run that saved it.
    if (from_saved_state) evolver_.open();
    time_.book(TimeLedger::start);
    measure();
    while (clock().step < last_step_) {
      const std::int64_t next = clock().step + 1;
      std::string reason = next == last_step_ ? "" : stop.reason(settings_.most_seconds, ranks);
      const bool backup = !reason.empty() || every(settings_.schedule.backups, next);
      const bool final_save = next == last_step_ && !settings_.output.save_prefix.empty();
      evolver_.step(backup || final_save ? Then::save : anything_due(next) ? Then::measure : Then::go_on);
      time_.book(TimeLedger::steps);
      // Saving comes first: a resumed run measures this step again.
      if (backup) save(reason.empty() ? settings_.output.backup_file : stop_file);
      if (!reason.empty()) return reason;
      if (final_save) save_final(ranks);
      evolver_.open();
      measure();
      progress.after_step(clock());
    }
    return "";
  }

  [[nodiscard]] const Clock& clock() const { return evolver_.clock(); }
  [[nodiscard]] const std::string& final_save() const { return final_save_; }

 private:
  [[nodiscard]] bool every(std::int64_t interval, std::int64_t step) const {
    return interval > 0 && (step - state_.first_step) % interval == 0;
  }
  [[nodiscard]] bool due(std::int64_t interval, std::int64_t step) const {
    return every(interval, step) || step == last_step_;
  }
  [[nodiscard]] bool anything_due(std::int64_t step) const {
    const Schedule& schedule = settings_.schedule;
    return due(schedule.averages, step) || due(schedule.spectra, step) || due(schedule.snapshots, step);
  }

  /// Whether a condition on the observables of these rows is given, and not 0.
  [[nodiscard]] bool holds(const std::optional<Formula>& condition, const std::vector<Row>& rows,
                           const Moment& moment) const {
    if (!condition) return false;
    std::map<std::string, double> values{{"t", moment.t}, {"a", moment.a}};
    const std::string_view extremes = "extremes_";
    for (const Row& row : rows)
      for (const Quantity& quantity : row.quantities) {
        if (row.series == "observables") values[quantity.name] = quantity.value;
        if (row.series.starts_with(extremes))
          values[concat(row.series.substr(extremes.size()), "_", quantity.name)] = quantity.value;
      }
    return std::abs(settings_.physics.extras.value_of(*condition, values)) > 0;
  }

  void measure() {
    const std::int64_t step = clock().step;
    if (!anything_due(step)) return;
    const Schedule& schedule = settings_.schedule;
    const double t = clock().time();
    const Moment moment = evolver_.moment();
    Averages averages = matter_.averages(moment);
    const Expansion& expansion = settings_.physics.expansion;
    const double a_dot = evolver_.a_dot(averages.sums);
    if (settings_.physics.extras.bath) {
      averages.sums.magnetic += evolver_.state().bath;
      averages.potential_terms.push_back({"E_bath", energy_unit, evolver_.state().bath / std::pow(moment.a, 4)});
    }
    bool triggered = false;
    const double energy = expansion.total_energy(averages.sums, moment.a, a_dot);
    if (!std::isfinite(energy))
      throw RunError("the energy is not finite at t = ", t, ". Lower dt. What was written is kept.");
    if (due(schedule.averages, step)) {
      for (Row& row : matter_.diagnostics(averages, moment)) averages.rows.push_back(std::move(row));
      const std::vector<Row> rows = all_rows(averages, expansion, moment.a, a_dot, state_.first_energy);
      outputs_.record(t, rows);
      for (const std::string& warning : health_.of_constraints(t, rows)) warn(warning);
      triggered = holds(settings_.physics.extras.snapshot_when, rows, moment);
      // One more step ends the run in the usual way, with its last measurements and its final save.
      if (step + 1 < last_step_ && holds(settings_.physics.extras.stop_when, rows, moment)) {
        last_step_ = step + 1;
        say(concat("stopWhen holds at t = ", t, "."));
      }
    }
    time_.book(TimeLedger::averages);
    if (due(schedule.spectra, step)) {
      const Spectra spectra = matter_.spectra(moment, {a_dot, energy, expansion.planck_factor(averages.sums)});
      outputs_.record(t, spectra.sets);
      if (!spectra.rows.empty()) outputs_.record(t, spectra.rows);
      for (const std::string& warning : health_.of_spectra(t, moment.a, spectra.sets)) warn(warning);
      watch_stability(moment);
      time_.book(TimeLedger::spectra);
    }
    if (!(triggered || due(schedule.snapshots, step)) || settings_.output.snapshot_labels.empty()) return;
    write_snapshots(settings_.output, settings_.output.snapshot_labels, "", matter_, moment, t);
    time_.book(TimeLedger::snapshots);
  }

  /// Masses can grow, and on a given background no constraint would show that dt has become unstable.
  void watch_stability(const Moment& moment) {
    const Physics& physics = settings_.physics;
    if (found_unstable_ || physics.expansion.kind != Expansion::Kind::fixed || !physics.has_fluctuations()) return;
    const double limit =
        stable_step(settings_, fastest_frequency(physics, moment.a, matter_.mean_curvatures(moment.a)));
    found_unstable_ = settings_.dt >= limit;
    if (found_unstable_)
      warn(concat("by t = ", moment.t, " the step has become unstable: it would need dt < ", format_number(limit, 2),
                  ". The results since the last spectra are not to be trusted. Lower dt."));
  }

  void save(const std::string& path) {
    state_.evolver = evolver_.state();
    state_.ledger = outputs_.ledger();
    write_checkpoint(path, settings_.model, settings_.physics.facts.units, settings_.resolved, state_, matter_);
    time_.book(TimeLedger::checkpoints);
  }

  void save_final(const Communicator& ranks) {
    if (settings_.output.save_prefix.empty()) return;
    // Named after the time, as CosmoLattice does.
    final_save_ = unused_path(concat(settings_.output.save_prefix, settings_.model,
                                     format_local_time("_DATE_d%-d_m%-m_y%Y_TIME_h%-H_m%-M_s%-S")),
                              ranks);
    save(final_save_);
  }

  const RunSettings& settings_;
  Matter& matter_;
  Outputs& outputs_;
  TimeLedger& time_;
  Health health_;
  RunState state_;
  Evolver evolver_;
  std::int64_t last_step_;
  std::string final_save_;
  bool found_unstable_ = false;
};

void announce(const RunSettings& settings, const Decomposition& lattice) {
  const Geometry& geometry = settings.physics.geometry;
  const int ranks = lattice.ranks.size();
  say(concat(settings.model, ": ", geometry.side, "^", geometry.dimensions, " sites, ", settings.scheme.name,
             ", dt = ", settings.dt, ", to t = ", settings.t_max, ", seed ", settings.physics.start.seed, ", on ",
             ranks, ranks == 1 ? " rank" : " ranks", " (", backend_name(), ", ", device_name(), ")"));
}

}  // namespace

bool run(Request request, const Communicator& ranks) {
  TimeLedger time;
  StopRequest stop;
  const auto [settings, footprint, at_the_end] = plan_run(request, ranks);
  apply_tuning(settings);
  Matter matter(settings.physics, footprint);
  Outputs outputs(settings, all_series(matter, settings.physics.expansion), matter.names().spectra, ranks);
  if (request.resumes && outputs.match(request.saved->state.ledger)) request.continues_outputs = true;
  if (at_the_end && request.continues_outputs && outputs.are_finished()) return true;
  outputs.check(!request.continues_outputs, !request.continues_backups);

  // No earlier output changes until the state is known to be good, or diffusion has something to record.
  bool begun = false;
  const auto record_diffusion = [&, &settings = settings](double s, const std::vector<Row>& rows, bool snapshots) {
    if (!std::exchange(begun, true)) {
      outputs.begin_new();
      say(concat("Diffusing for ", settings.diffusion->steps, " steps"));
    }
    if (!rows.empty()) outputs.record(s, rows);
    if (snapshots)
      write_snapshots(settings.output, settings.diffusion->snapshot_labels, diffusion_suffix, matter, {}, s);
  };
  RunLoop loop(settings, matter, outputs, time, start_state(request, settings, matter, record_diffusion));
  loop.check_start(request.resumes);
  if (!settings.pins.empty()) loop.check_pins();
  const Clock start = loop.clock();
  if (request.continues_outputs)
    outputs.continue_from(request.saved->state.ledger, start.time());
  else if (!begun)
    outputs.begin_new();
  announce(settings, matter.lattice());

  // A run without backups has not claimed that name, so it may be another run's.
  std::string stop_file = settings.output.backup_file;
  if (settings.schedule.backups == 0 && !request.continues_backups &&
      settings.output.if_files_exist == IfFilesExist::refuse)
    stop_file = unused_path(stop_file.substr(0, stop_file.rfind('.')), ranks);
  std::string stopped_by;
  try {
    stopped_by = loop.to_the_end(request.saved.has_value(), stop, stop_file, ranks);
  } catch (const RunError& error) {
    try {
      outputs.end("failed", error.what());
    } catch (const RunError& second) {
      warn(second.what());
    }
    throw;
  }
  const Shape& grid = matter.lattice().grid;
  const std::string summary = concat(loop.clock().step - start.step, " steps in ", format_duration(time.seconds()));
  outputs.end(stopped_by.empty() ? "finished" : "stopped",
              concat(summary, " on a grid of ", grid[0], " x ", grid[1], " x ", grid[2], " ranks\n", time.shares()));
  say(time.shares());
  if (!stopped_by.empty()) {
    say(concat("Stopped by ", stopped_by, " at t = ", loop.clock().time(), ", after ", summary,
               ". To go on: templat resume ", stop_file));
    return false;
  }
  say(concat("Done: ", summary, ". Results: ", settings.output.prefix, "*"));
  if (!loop.final_save().empty()) say("Final state: " + loop.final_save());
  return true;
}

}  // namespace templat::detail
