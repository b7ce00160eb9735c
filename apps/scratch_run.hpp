#pragma once

#include "templat/simulation/forecast.hpp"

namespace templat::app {

/// A run that writes nothing, for timing and tuning.
class ScratchRun {
 public:
  ScratchRun(const std::string& model, const std::vector<std::string>& arguments, const Communicator& ranks);
  /// From new initial conditions.
  ScratchRun(detail::RunSettings settings, const Communicator& ranks);

  [[nodiscard]] const detail::RunSettings& settings() const { return settings_; }

  [[nodiscard]] const detail::Footprint& footprint() const { return footprint_; }

  void step() {
    evolver_.step(detail::Then::go_on);
    can_measure_ = false;
  }
  void averages() { matter_.diagnostics(matter_.averages(moment()), moment()); }
  void spectra() { matter_.spectra(moment(), {}); }
  detail::MeasurementSize size() { return detail::measurement_size(settings_, matter_, moment()); }

 private:
  detail::Moment moment() {
    if (!std::exchange(can_measure_, true)) evolver_.step(detail::Then::measure);
    return evolver_.moment();
  }

  detail::Request request_;
  detail::RunSettings settings_;
  detail::Footprint footprint_;
  detail::Matter matter_;
  detail::Evolver evolver_;
  bool can_measure_ = false;
};

}  // namespace templat::app
