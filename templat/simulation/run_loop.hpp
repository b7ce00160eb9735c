#pragma once

#include "templat/simulation/constraint_watch.hpp"
#include "templat/simulation/outputs.hpp"
#include "templat/simulation/resolution_watch.hpp"
#include "templat/simulation/step_watch.hpp"
#include "templat/simulation/stop_request.hpp"
#include "templat/simulation/time_ledger.hpp"

namespace templat::detail {

/// Steps, measures, watches and saves, from a state that has started. Every call is collective.
class RunLoop {
 public:
  RunLoop(const Request& request, const RunSettings& settings, Matter& matter, Outputs& outputs, TimeLedger& time,
          const RunState& state);

  /// Throws an InputError if the state is not finite, and warns of what is doubtful about a new one.
  void check_start();
  /// Launches each kernel once, changing nothing, so that a bad pin is refused before any output.
  void check_pins();
  /// Returns why it stopped before the end, if it did. It has then saved its state.
  std::string to_the_end(StopRequest& stop);

  [[nodiscard]] const Clock& clock() const { return evolver_.clock(); }
  /// Where a run that was stopped, or that saves its final state, has put it.
  [[nodiscard]] const std::string& last_save() const { return last_save_; }

 private:
  std::string step_to_the_end(StopRequest& stop);
  [[nodiscard]] bool every(std::int64_t interval, std::int64_t step) const;
  [[nodiscard]] bool due(std::int64_t interval, std::int64_t step) const;
  [[nodiscard]] bool anything_due(std::int64_t step) const;
  /// Whether a condition on the observables of these rows is given, and not 0.
  [[nodiscard]] bool holds(const std::optional<Formula>& condition, const std::vector<Row>& rows,
                           const Moment& moment) const;

  void measure();
  /// Returns whether snapshotWhen holds.
  bool record_averages(Measured& now);
  void record_spectra(const Measured& now);
  void report(const std::vector<std::string>& warnings);
  void save(const std::string& path);
  void save_final();

  const Request& request_;
  const RunSettings& settings_;
  Matter& matter_;
  const Communicator& ranks_;
  Outputs& outputs_;
  TimeLedger& time_;
  ConstraintWatch constraints_;
  ResolutionWatch resolution_;
  StepWatch step_watch_;
  RunState state_;
  Evolver evolver_;
  std::int64_t last_step_;
  std::int64_t next_look_ = 0;  ///< The step from which the step is to be judged again.
  std::string last_save_;
};

}  // namespace templat::detail
