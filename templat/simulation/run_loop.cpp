#include "templat/simulation/run_loop.hpp"

#include <cmath>
#include <filesystem>

#include "templat/simulation/background_rows.hpp"
#include "templat/simulation/failure_cause.hpp"
#include "templat/simulation/progress.hpp"
#include "templat/simulation/resonance.hpp"
#include "templat/simulation/start_advice.hpp"
#include "templat/tuning/tuner.hpp"

namespace templat::detail {
namespace {

/// Judging the step takes a pass over the lattice, so unless there are spectra or a mass peaks, it is done only this
/// seldom.
constexpr std::int64_t steps_between_looks = 200;

/// With a number added rather than replacing a file.
std::string unused_path(const std::string& stem, const Communicator& ranks) {
  std::string path = stem + ".h5";
  ranks.on_root([&] {
    for (int copy = 2; std::filesystem::exists(path); ++copy) path = concat(stem, "_", copy, ".h5");
  });
  ranks.broadcast(path);
  return path;
}

}  // namespace

RunLoop::RunLoop(const Request& request, const RunSettings& settings, Matter& matter, Outputs& outputs,
                 TimeLedger& time, const RunState& state)
    : request_(request),
      settings_(settings),
      matter_(matter),
      ranks_(matter.lattice().ranks),
      outputs_(outputs),
      time_(time),
      constraints_(settings.physics, request.saved.has_value()),
      resolution_(settings),
      step_watch_(settings),
      state_(state),
      evolver_(matter.dynamics(), settings.physics.expansion, settings.scheme, state.evolver, matter.follower(),
               matter.dissipation()),
      last_step_(std::max(static_cast<std::int64_t>(std::ceil((settings.t_max - clock().origin) / settings.dt - 0.5)),
                          clock().step)) {}

void RunLoop::check_start() {
  const double energy = energy_density(matter_.sums(evolver_.moment()), evolver_.moment().a) + evolver_.state().bath;
  if (!std::isfinite(energy))
    throw InputError("the energy at the start is not finite. Check the initial values, or the file that was loaded.");
  if (!request_.resumes) state_.first_energy = energy;
  if (request_.saved) return;
  for (const std::string& fault : faults_of_start(settings_, energy)) {
    warn(fault);
    constraints_.blame_start();
  }
  if (const std::optional<Resonance> resonance = predict_resonance(settings_))
    if (const auto warning = resonance_warning(*resonance, settings_)) warn(*warning);
}

void RunLoop::check_pins() {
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

std::string RunLoop::to_the_end(StopRequest& stop) {
  try {
    return step_to_the_end(stop);
  } catch (const NotFinite& error) {
    throw RunError(error.what(), " ", cause_of_failure(settings_, evolver_), " What was written is kept.");
  }
}

std::string RunLoop::step_to_the_end(StopRequest& stop) {
  Progress progress(settings_, clock(), last_step_, ranks_);
  if (clock().step == last_step_) save_final();
  // A saved state is measured open, as it was in the run that saved it.
  if (request_.saved) evolver_.open();
  time_.book(TimeLedger::start);
  measure();
  while (clock().step < last_step_) {
    const std::int64_t next = clock().step + 1;
    std::string reason = next == last_step_ ? "" : stop.reason(settings_.most_seconds, ranks_);
    const bool backup = !reason.empty() || every(settings_.schedule.backups, next);
    const bool final_save = next == last_step_ && !settings_.output.save_prefix.empty();
    evolver_.step(backup || final_save ? Then::save : anything_due(next) ? Then::measure : Then::go_on);
    time_.book(TimeLedger::steps);
    // Saving comes first: a resumed run measures this step again.
    if (!reason.empty()) last_save_ = outputs_.file_for_stop();
    if (backup) save(reason.empty() ? settings_.output.backup_file : last_save_);
    if (!reason.empty()) return reason;
    if (final_save) save_final();
    evolver_.open();
    measure();
    progress.after_step(clock());
  }
  return "";
}

bool RunLoop::every(std::int64_t interval, std::int64_t step) const {
  return interval > 0 && (step - state_.first_step) % interval == 0;
}

bool RunLoop::due(std::int64_t interval, std::int64_t step) const {
  return every(interval, step) || step == last_step_;
}

bool RunLoop::anything_due(std::int64_t step) const {
  const Schedule& schedule = settings_.schedule;
  return due(schedule.averages, step) || due(schedule.spectra, step) || due(schedule.snapshots, step);
}

bool RunLoop::holds(const std::optional<Formula>& condition, const std::vector<Row>& rows, const Moment& moment) const {
  if (!condition) return false;
  std::map<std::string, double> values{{"t", moment.t}, {"a", moment.a}};
  const std::string_view extremes = "extremes_";
  for (const Row& row : rows)
    for (const Quantity& quantity : row.quantities) {
      if (row.series.starts_with(first_mean_series)) values[quantity.name] = quantity.value;
      if (row.series.starts_with(extremes))
        values[concat(row.series.substr(extremes.size()), "_", quantity.name)] = quantity.value;
    }
  return std::abs(settings_.physics.extras.value_of(*condition, values)) > 0;
}

void RunLoop::measure() {
  const std::int64_t step = clock().step;
  if (!anything_due(step)) return;
  const Schedule& schedule = settings_.schedule;
  Measured now{.moment = evolver_.moment()};
  now.averages = matter_.averages(now.moment);
  now.a_dot = evolver_.a_dot(now.averages.sums);
  add_bath(now, settings_.physics, evolver_.state().bath);
  now.energy = settings_.physics.expansion.total_energy(now.averages.sums, now.moment.a, now.a_dot);
  if (!std::isfinite(now.energy)) throw NotFinite("the energy is not finite at t = ", now.moment.t, ".");
  if (step_watch_.has_new_peak(now) || step >= next_look_ || due(schedule.spectra, step)) {
    next_look_ = step + steps_between_looks;
    report(step_watch_.look(now, matter_));
  }
  const bool triggered = due(schedule.averages, step) && record_averages(now);
  time_.book(TimeLedger::averages);
  if (due(schedule.spectra, step)) record_spectra(now);
  if (!(triggered || due(schedule.snapshots, step)) || settings_.output.snapshot_labels.empty()) return;
  outputs_.snapshots().write(settings_.output.snapshot_labels, "", matter_, now.moment, now.moment.t, settings_.dt);
  time_.book(TimeLedger::snapshots);
}

bool RunLoop::record_averages(Measured& now) {
  const Extras& extras = settings_.physics.extras;
  for (Row& row : matter_.diagnostics(now.averages, now.moment)) now.averages.rows.push_back(std::move(row));
  const std::vector<Row> rows = all_rows(now, settings_.physics, state_.first_energy);
  outputs_.record(now.moment.t, rows);
  report(resolution_.of_averages(now));
  report(constraints_.look(now, state_.first_energy, rows));
  // One more step ends the run in the usual way, with its last measurements and its final save.
  if (clock().step < last_step_ && holds(extras.stop_when, rows, now.moment)) {
    state_.stop_step = last_step_ = clock().step + 1;
    say(concat("stopWhen holds at t = ", now.moment.t, "."));
  }
  return holds(extras.snapshot_when, rows, now.moment);
}

void RunLoop::record_spectra(const Measured& now) {
  const Spectra spectra = matter_.spectra(
      now.moment, {now.a_dot, now.energy, settings_.physics.expansion.planck_factor(now.averages.sums)});
  outputs_.record(now.moment.t, spectra.sets);
  if (!spectra.rows.empty()) outputs_.record(now.moment.t, spectra.rows);
  // Another lattice would not mend power that the step has made.
  if (!step_watch_.has_reported_growth()) report(resolution_.of_spectra(now, spectra.sets));
  time_.book(TimeLedger::spectra);
}

void RunLoop::report(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) warn(warning);
  if (!warnings.empty()) outputs_.keep_warnings();
}

void RunLoop::save(const std::string& path) {
  state_.evolver = evolver_.state();
  state_.ledger = outputs_.ledger();
  write_checkpoint(path, settings_.model, settings_.physics.facts.units, settings_.resolved, state_, matter_);
  time_.book(TimeLedger::checkpoints);
}

void RunLoop::save_final() {
  if (settings_.output.save_prefix.empty()) return;
  // Named after the time, as CosmoLattice does.
  last_save_ = unused_path(concat(settings_.output.save_prefix, settings_.model,
                                  format_local_time("_DATE_d%-d_m%-m_y%Y_TIME_h%-H_m%-M_s%-S")),
                           ranks_);
  save(last_save_);
}

}  // namespace templat::detail
