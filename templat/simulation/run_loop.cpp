#include "templat/simulation/run_loop.hpp"

#include <cmath>
#include <filesystem>

#include "templat/cosmology/background/background_rows.hpp"
#include "templat/io/files.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/advice/failure_cause.hpp"
#include "templat/simulation/input/regrid_keys.hpp"
#include "templat/simulation/output/unfinished_step.hpp"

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

/// Whether a condition on the measurements is given, and not 0.
bool holds(const std::optional<Formula>& condition, const Measured& now, const FormulaNames& names) {
  if (!condition) return false;
  FormulaNames::Numbers values = now.averages.for_conditions;
  values.insert({{"t", now.moment.t}, {"a", now.moment.a}});
  return std::abs(names.value_of(*condition, values)) > 0;
}

}  // namespace

Run::~Run() {
  try {
    // An exception of the caller's may have left jobs. Several ranks cannot finish them, since it may be on one alone.
    if (options_.ranks.size() == 1) writer_.finish();
  } catch (const std::exception& error) {
    const Listening listening(listener_);
    warn(error.what());
  }
  if (outputs_ && phase_ == Phase::running) outputs_->abandon();
}

void Run::guard(const std::function<void()>& work) {
  if (phase_ == Phase::failed)
    throw RunError("this run has failed, and cannot go on. Start again, or resume a checkpoint.");
  const Scope scope(*this);
  try {
    try {
      work();
    } catch (const NotFinite& error) {
      throw RunError(error.what(), " ", cause_of_failure(matter(), *evolver_),
                     outputs_ ? " What was written is kept." : "");
    }
  } catch (const std::runtime_error& error) {
    const bool has_files = outputs_ && phase_ != Phase::new_run;
    phase_ = Phase::failed;
    const auto try_to = [&](const std::function<void()>& keep) {
      try {
        keep();
      } catch (const RunError& second) {
        if (std::string(second.what()) != error.what()) warn(second.what());
      }
    };
    try_to([&] { writer_.finish(); });
    if (has_files) try_to([&] { outputs_->end("failed", error.what()); });
    throw;
  } catch (...) {  // From a user's code, and perhaps on one rank only.
    if (std::exchange(phase_, Phase::failed) == Phase::running && outputs_) outputs_->abandon();
    throw;
  }
}

void Run::begin_stepping() {
  if (phase_ == Phase::finished) return;
  guard([&] {
    const bool is_first = phase_ == Phase::new_run;
    begin_outputs();
    if (std::exchange(phase_, Phase::running) == Phase::stopped && outputs_) outputs_->go_on();
    time_.book(is_first ? TimeLedger::start : TimeLedger::caller);
    if (clock().step == last_step_ && is_first) save_final();
    record();
  });
}

void Run::wait_for_files() {
  if (writer_.has_jobs() && phase_ != Phase::failed) guard([&] { finish_writing(); });
}

void Run::end_stepping() {
  matter().state.finish_sending();  // The ranks may go separate ways from here.
  wait_for_files();
  if (phase_ == Phase::running && clock().step == last_step_) guard([&] { end(""); });
}

void Run::finish_writing() {
  if (!writer_.has_jobs()) return;
  writer_.finish();
  time_.book(written_last_);
}

/// The ranks learn from the sums of the step whether all have written their arrays.
void Run::advance_evolver(Then then) {
  Tally& tally = matter().state.tally;
  tally.answer(Tally::Question::is_writing, writer_.is_busy());
  evolver_->step(then);
  time_.book(TimeLedger::steps);
  if (options_.ranks.size() == 1 ? !writer_.is_busy() : tally.anyone(Tally::Question::is_writing) == false)
    finish_writing();
}

bool Run::step(bool to_be_read) {
  const std::int64_t next = clock().step + 1;
  const std::string reason =
      next == last_step_ ? "" : stop_requests_.before_step(settings().most_seconds, matter().state.tally);
  guard([&] {
    const auto is_backup_due = [&](std::int64_t step) {
      return outputs_ && is_multiple(settings().schedule.backups, step);
    };
    const auto is_final_save_due = [&](std::int64_t step) {
      return outputs_ && step == last_step_ && !settings().output.save_prefix.empty();
    };
    // An event always finds the step closed, so that its bits do not depend on the checkpoints.
    needs_opening_ = is_backup_due(next) || is_final_save_due(next) || is_regrid_due(next) || !reason.empty() ||
                     matter().has_event(clock().time_at(next));
    is_readable_ = needs_opening_ || to_be_read || is_anything_due(next) || matter().may_end_run();
    advance_evolver(needs_opening_ ? Then::save : is_readable_ ? Then::measure : Then::go_on);
    state_.is_recorded = false;

    apply_events();
    end_if_asked_by_sector();
    regrid_if_due();
    record_regrids();
    // Saving comes first: a resumed run measures this step again.
    if (!reason.empty()) return stop(reason);
    if (is_backup_due(clock().step)) write_state(settings().output.backup_file, clock().step == last_step_);
    if (is_final_save_due(clock().step)) save_final();
    record();
  });
  return reason.empty();
}

void Run::end_if_asked_by_sector() {
  for (const auto& sector : matter().sectors)
    if (const std::string reason = sector->may_end_run() ? sector->reason_to_end(evolver_->moment()) : "";
        !reason.empty()) {
      state_.stop_step = last_step_ = clock().step;
      say(reason);
    }
}

void Run::stop(const std::string& reason) {
  const Scope scope(*this);
  if (outputs_) write_state(last_save_ = outputs_->file_for_stop());
  end(reason);
}

void Run::end(const std::string& stopped_by) {
  for (const auto& sector : matter().sectors) sector->conclude();
  const Shape& grid = matter().state.decomposition().grid;
  const std::string summary = concat(steps_taken(), " steps in ", format_duration(time_.seconds()));
  if (outputs_)
    outputs_->end(
        stopped_by.empty() ? "finished" : "stopped",
        concat(summary, " on a grid of ", grid[0], " x ", grid[1], " x ", grid[2], " ranks\n", time_.shares()));
  phase_ = stopped_by.empty() ? Phase::finished : Phase::stopped;

  say(time_.shares());
  if (!stopped_by.empty())
    return say(concat("Stopped by ", stopped_by, " at t = ", clock().time(), ", after ", summary,
                      outputs_ ? ". To go on: templat resume " + shell_word(last_save_) : "."));
  say(concat("Done: ", summary, outputs_ ? concat(". Results: ", settings().output.prefix, "*") : "."));
  if (outputs_ && !settings().output.save_prefix.empty()) say("Final state: " + last_save_);
}

bool Run::is_measurement_due(std::int64_t step) const {
  const Schedule& schedule = settings().schedule;
  return is_due(schedule.averages, step) || is_due(schedule.spectra, step) || is_due(schedule.snapshots, step) ||
         matter().due_at(tick_at(step)) == Due::averages;
}

bool Run::is_anything_due(std::int64_t step) const {
  return is_measurement_due(step) || matter().due_at(tick_at(step)) != Due::nothing;
}

Moment Run::readable_moment() {
  if (phase_ == Phase::failed) throw RunError("this run has failed, so its state cannot be read.");
  if (!is_readable_)
    throw InputError(
        "the state cannot be read in the middle of a call that steps. Use an observer, or take another step.");
  if (std::exchange(needs_opening_, false)) evolver_->open();
  return evolver_->moment();
}

Measured Run::measure() {
  return matter().measure(readable_moment(), [this](const Sums& sums) { return evolver_->a_dot(sums); });
}

void Run::record() {
  const std::int64_t step = clock().step;
  if (std::exchange(state_.is_recorded, true) || !is_anything_due(step)) return;
  if (!is_measurement_due(step)) return record_own(readable_moment());
  const Schedule& schedule = settings().schedule;
  Measured now = measure();
  if (!std::isfinite(now.energy)) throw NotFinite("the energy is not finite at t = ", now.moment.t, ".");
  if (watches_->step.has_new_peak(now) || step >= next_look_ || is_due(schedule.spectra, step)) {
    next_look_ = step + steps_between_looks;
    report(watches_->step.look(now));
  }
  time_.book(TimeLedger::averages);
  record_own(now.moment);
  const bool triggered = is_due(schedule.averages, step) && record_averages(now);
  time_.book(TimeLedger::averages);
  if (is_due(schedule.spectra, step)) record_spectra(now);

  std::vector<std::string> labels = settings().output.snapshot_labels;
  for (const std::string& label : matter().outputs.last_snapshots)
    if (step != last_step_) std::erase(labels, label);
  if (!outputs_ || labels.empty() || !(triggered || is_due(schedule.snapshots, step))) return;
  outputs_->snapshots().write(labels, "", matter(), now.moment, now.moment.t, clock().dt);
  time_.book(written_last_ = TimeLedger::snapshots);
}

void Run::record_own(const Moment& moment) {
  const Tick tick = tick_at(clock().step);
  if (matter().due_at(tick) == Due::nothing) return;
  const Records records = matter().record(tick, moment);
  if (outputs_) {
    // A reader takes a listing for whole once its row is there.
    for (const Listing& listing : records.listings)
      outputs_->record(moment.t, listing, matter().state.decomposition().ranks);
    if (!records.rows.empty()) outputs_->record(moment.t, records.rows);
  }
  time_.book(TimeLedger::records);
}

bool Run::record_averages(Measured& now) {
  const Universe& universe = matter().universe;
  matter().add_diagnostics(now);
  const std::vector<Row> rows = all_rows(now, universe, state_.first_energy);
  if (outputs_) outputs_->record(now.moment.t, rows);
  report(watches_->resolution.of_averages(now));
  report(watches_->constraints.look(now, state_.first_energy, rows));
  // One more step ends the run in the usual way, with its last measurements and its final save.
  if (clock().step < last_step_ && holds(settings().stop_when, now, universe.names)) {
    state_.stop_step = last_step_ = clock().step + 1;
    say(concat("stopWhen holds at t = ", now.moment.t, "."));
  }
  return holds(settings().snapshot_when, now, universe.names);
}

void Run::record_spectra(const Measured& now) {
  const Spectra spectra = matter().spectra(now);
  for (const auto& sector : matter().sectors) sector->remember(spectra, now.moment);
  for (const ResultTable& table : spectra.tables)
    if (outputs_) outputs_->record(now.moment.t, table);
  if (outputs_) outputs_->record(now.moment.t, spectra.sets);
  if (outputs_ && !spectra.rows.empty()) outputs_->record(now.moment.t, spectra.rows);
  // Another lattice would not mend power that the step has made.
  if (!watches_->step.has_reported_growth()) report(watches_->resolution.of_spectra(now, spectra.sets));
  time_.book(TimeLedger::spectra);
}

void Run::report(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) warn(warning);
  if (outputs_ && !warnings.empty()) outputs_->keep_warnings();
}

void Run::save(const std::string& path) {
  const Scope scope(*this);
  if (!needs_opening_) readable_moment();
  wait_for_files();
  options_.ranks.on_root([&] {
    if (path.empty() || std::filesystem::is_directory(path))
      throw InputError("cannot save as ", quote(path), ". Give the name of a file, such as state.h5.");
    prepare_directory_for(draft_of(path));
  });
  if (outputs_) begin_outputs();
  write_state(path);
}

RunState Run::state_to_save() {
  RunState state = state_;
  state.evolver = evolver_->state();
  state.numbers = matter().state.numbers;
  state.lists = matter().state.lists;
  state.regrids = settings().regrids_done;
  state.unfinished_step = unfinished_step_of(*evolver_, matter());
  if (!state.unfinished_step.empty()) {
    const Measured now = measure();
    const double lead = now.moment.momentum_lead - matter().engine().paused().momentum_lead;
    state.evolver.lag = 0 - lead;
    state.evolver.a_dot = now.a_dot + lead * matter().universe.expansion.acceleration(now.matter, now.moment.a);
  } else if (Follower* const follower = matter().follower()) {
    follower->drift({});
  }
  return state;
}

void Run::write_state(const std::string& path, bool at_once) {
  finish_writing();
  RunState state = state_to_save();
  state.ledger = outputs_ ? outputs_->ledger() : "";
  write_checkpoint(path, settings().model, keys_to_save(settings()), state, matter(), writer_, at_once);
  time_.book(written_last_ = TimeLedger::checkpoints);
  if (at_once) finish_writing();
}

void Run::save_final() {
  const std::string& prefix = settings().output.save_prefix;
  if (!outputs_ || prefix.empty()) return;
  // Named after the time, as CosmoLattice does.
  last_save_ = unused_path(
      concat(prefix, settings().model, format_local_time("_DATE_d%-d_m%-m_y%Y_TIME_h%-H_m%-M_s%-S")), options_.ranks);
  write_state(last_save_);
}

}  // namespace templat::detail
