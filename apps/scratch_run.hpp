#pragma once

#include "templat/simulation/advice/forecast.hpp"
#include "templat/simulation/run_loop.hpp"

namespace templat::app {

/// A Simulation that writes nothing and has no end, for timing and tuning. Its steps and its measurements are those of
/// a run, each by itself.
class ScratchRun {
 public:
  ScratchRun(const std::string& model, const std::vector<std::string>& arguments, const Communicator& ranks);
  /// From new initial conditions, and with no warnings. `change` may alter the universe once the keys are read.
  ScratchRun(const detail::Request& request, const std::function<void(detail::Matter&)>& change,
             const Communicator& ranks);

  [[nodiscard]] const detail::RunSettings& settings() const { return simulation_.run().settings(); }
  [[nodiscard]] const detail::Footprint& footprint() const { return simulation_.run().plan().footprint; }

  /// Takes one step, or as many as go from one taking of the sums to the next. Returns their number.
  int steps() {
    can_measure_ = false;
    int count = 0;
    detail::Evolver& evolver = simulation_.run().evolver();
    do {
      evolver.step(detail::Then::go_on);
      ++count;
    } while (evolver.unchecked_steps() > 0);
    return count;
  }
  /// time(work) gives the seconds of one call of `work`.
  double seconds_per_step(const std::function<double(const std::function<void()>&)>& time) {
    if (settings().universe().expansion.is_prescribed()) steps();  // The first call may take fewer than the others.
    double calls = 0;
    double taken = 0;
    const double seconds = time([&] {
      ++calls;
      taken += steps();
    });
    return seconds * calls / taken;
  }
  void averages() {
    detail::Measured now = settings().matter->measure(moment());
    settings().matter->add_diagnostics(now);
  }
  void spectra() { settings().matter->spectra({moment()}); }
  /// Catalogues and delta N, without the writing of their files.
  void records() {
    const detail::Moment now = moment();
    settings().matter->record({0, now.t, settings().universe().dt, true}, now);
  }
  detail::MeasurementSize size() { return detail::measurement_size(settings(), moment()); }

 private:
  detail::Moment moment() {
    if (!std::exchange(can_measure_, true)) simulation_.run().evolver().step(detail::Then::measure);
    return simulation_.run().evolver().moment();
  }

  Simulation simulation_;
  detail::TuningScope tuning_{settings().tuning, settings().pins};
  bool can_measure_ = false;
};

}  // namespace templat::app
