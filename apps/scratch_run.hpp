#pragma once

#include "templat/simulation/start.hpp"

namespace templat::app {

/// A run that writes nothing, for timing and tuning.
class ScratchRun {
 public:
  ScratchRun(const std::string& model, const std::vector<std::string>& arguments, const Communicator& ranks);

  [[nodiscard]] const detail::RunSettings& settings() const { return settings_; }

  void step() { evolver_.step(detail::Then::go_on); }
  void averages() { matter_->diagnostics(matter_->averages(evolver_.moment())); }
  void spectra() { matter_->spectra(evolver_.moment(), 0); }

 private:
  detail::Request request_;
  detail::RunSettings settings_;
  std::unique_ptr<detail::Matter> matter_;
  detail::Evolver evolver_;
};

}  // namespace templat::app
