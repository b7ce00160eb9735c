#pragma once

#include "templat/core/log.hpp"
#include "templat/simulation/advice/constraint_watch.hpp"
#include "templat/simulation/advice/resolution_watch.hpp"
#include "templat/simulation/advice/step_watch.hpp"
#include "templat/simulation/input/identity.hpp"
#include "templat/simulation/output/outputs.hpp"
#include "templat/simulation/simulation.hpp"
#include "templat/simulation/start.hpp"
#include "templat/simulation/stop_requests.hpp"
#include "templat/simulation/time_ledger.hpp"
#include "templat/tuning/tuner.hpp"

namespace templat::detail {

/// What a Simulation is made of: it starts, steps, measures, watches and saves. All but the accessors is collective.
class Run {
 public:
  /// While one lives, messages and tuning go by this run's choices.
  class Scope {
   public:
    explicit Scope(const Run& run) : listening_(run.listener_), tuning_(run.settings().tuning, run.settings().pins) {}

   private:
    Listening listening_;
    TuningScope tuning_;
  };

  using MakePlan = std::function<Plan(Request&)>;
  /// With `plan_trial`, the run is one for timing or testing. It takes that plan, writes nothing and gives no advice on
  /// its start.
  Run(const std::function<Request()>& make_request, SimulationOptions options, const MakePlan& plan_trial = {});
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  /// Before and after some steps. The first makes the measurements that are due now. The second waits for the files
  /// that are being written, and ends the run if it has reached its last step.
  void begin_stepping();
  void end_stepping();
  void wait_for_files();
  /// With the measurements and checkpoints that are due. Afterwards the state can be read if it is `to_be_read`.
  /// Returns false if the run was asked to stop.
  bool step(bool to_be_read);

  /// Throws an InputError if the last step has left the state unreadable.
  Moment readable_moment();
  Measured measure();
  void save(const std::string& path);
  /// Stops the run where it is, as a `stop_reason` would have.
  void stop(const std::string& reason);
  /// Takes back a `stop_reason` that the other ranks have not heard of yet.
  void forget_stop_request() { stop_requests_.forget(); }

  // In run_changes.cpp.
  /// Bring the momenta to the time of the fields, and back to where the evolver keeps them.
  void level();
  void leave_level();
  /// Between those two: calls `change`, and allows for the energy that it has added. Throws an InputError if the run
  /// cannot go on with that energy, and the caller must then undo the change.
  void edit(const std::string& name, const std::function<void()>& change);
  /// Goes on with the same arrays, and with the keys that these key=value pairs give.
  void change_keys(const std::vector<std::string>& arguments);

  [[nodiscard]] const SimulationOptions& options() const { return options_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const RunSettings& settings() const { return plan_.settings; }
  [[nodiscard]] Matter& matter() const { return *settings().matter; }
  [[nodiscard]] Evolver& evolver() const { return *evolver_; }
  [[nodiscard]] const Clock& clock() const { return evolver_->clock(); }
  [[nodiscard]] std::int64_t last_step() const { return last_step_; }
  /// Since this object was made, on any lattice.
  [[nodiscard]] std::int64_t steps_taken() const { return clock().step - first_own_step_; }
  [[nodiscard]] bool is_ended_by_condition() const { return state_.stop_step > 0; }
  [[nodiscard]] double first_energy() const { return state_.first_energy; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  /// Whether the step is a whole number of intervals from the start of the outputs.
  [[nodiscard]] bool is_multiple(std::int64_t interval, std::int64_t step) const {
    return interval > 0 && (step - state_.first_step) % interval == 0;
  }

 private:
  struct Watches {
    Watches(const Matter& matter, bool from_saved_state)
        : constraints(matter, from_saved_state), resolution(matter), step(matter) {}

    ConstraintWatch constraints;
    ResolutionWatch resolution;
    StepWatch step;
  };

  // In run_start.cpp.
  [[nodiscard]] Listener make_listener();
  static std::unique_ptr<Evolver> make_evolver(Matter& matter, const EvolverState& state);
  [[nodiscard]] std::int64_t step_of_t_max() const;
  [[nodiscard]] bool is_asked_to_write();
  void take_outputs();
  void anchor_paths();
  void check_start();
  void try_sectors();
  void check_pins();
  void reserve_copy_of_state();
  void begin_outputs();

  // In run_changes.cpp.
  void adopt(RunSettings changed, bool has_new_equations);
  /// Lets the sectors make the sudden changes that are due at the present step.
  void apply_events();
  void record_changes(const std::vector<Change>& changes);

  // In run_regridding.cpp.
  [[nodiscard]] bool is_regrid_due(std::int64_t step) const;
  /// Makes all the moves to other lattices that are due.
  void regrid_if_due();
  void regrid();
  void record_regrids();

  /// Records a RunError in the files, with its likely cause, and refuses any work after one.
  void guard(const std::function<void()>& work);
  void advance_evolver(Then then);
  /// Makes the present step the last, if a sector has a reason.
  void end_if_asked_by_sector();
  [[nodiscard]] bool is_due(std::int64_t interval, std::int64_t step) const {
    return is_multiple(interval, step) || step == last_step_;
  }
  [[nodiscard]] Tick tick_at(std::int64_t step) const {
    return {step - state_.first_step, clock().time_at(step), clock().dt, step == last_step_};
  }
  /// Whether the averages must be measured at that step, and whether the state must be readable.
  [[nodiscard]] bool is_measurement_due(std::int64_t step) const;
  [[nodiscard]] bool is_anything_due(std::int64_t step) const;
  void record_own(const Moment& moment);
  /// Makes the measurements that are due, once for each step.
  void record();
  /// Returns whether snapshotWhen holds.
  bool record_averages(Measured& now);
  void record_spectra(const Measured& now);
  void report(const std::vector<std::string>& warnings);
  /// All that it takes beside the arrays to go on with the same bits, but for the ledger.
  RunState state_to_save();
  /// Unless it is `at_once`, the run goes on while the arrays are written.
  void write_state(const std::string& path, bool at_once = true);
  void finish_writing();
  void save_final();
  void end(const std::string& stopped_by);

  SimulationOptions options_;
  StopRequests stop_requests_{options_};
  std::vector<std::string> warnings_;
  Listener listener_;
  Request request_;
  TimeLedger time_;  ///< It starts once the model is compiled.
  Plan plan_;
  std::unique_ptr<Watches> watches_;
  ArrayWriter writer_{options_.ranks};
  TimeLedger::Part written_last_ = TimeLedger::checkpoints;
  std::unique_ptr<Outputs> outputs_;  ///< Null if the run writes no files.
  RunState state_;
  std::unique_ptr<Evolver> evolver_;

  std::int64_t first_own_step_ = 0;
  std::int64_t last_step_ = 0;
  std::int64_t next_look_ = 0;  ///< The step from which dt is to be judged again.
  enum class Phase { new_run, running, stopped, finished, failed } phase_ = Phase::new_run;
  bool is_readable_ = true;
  double lag_before_level_ = 0;
  bool was_edited_ = false;
  bool was_changed_ = false;
  /// The step has ended cleanly for a checkpoint. It is measured once the next one has begun, as any other is.
  bool needs_opening_ = false;
  std::string last_save_;
  std::vector<Row> regrid_rows_;  ///< Those that the outputs do not hold yet.
};

}  // namespace templat::detail
