// `templat run` and `templat resume`: a Simulation with the terminal and the signals of a job.

#include <iostream>
#include <optional>

#include "commands.hpp"
#include "progress.hpp"
#include "stop_signals.hpp"

namespace templat::app {
namespace {

void run_to_the_end(const std::function<Simulation(const SimulationOptions&)>& make) {
  std::optional<Progress> progress;
  const auto print = [&](std::ostream& stream, const std::string& line) {
    if (progress) progress->end_line();
    if (Communicator().rank() == 0) stream << line + "\n" << std::flush;
  };
  Simulation simulation = make({.on_warning = [&](const std::string& line) { print(std::cerr, "warning: " + line); },
                                .on_message = [&](const std::string& line) { print(std::cout, line); },
                                .after_step = [&](const Simulation& own) { progress->after_step(own.run()); },
                                .stop_reason = StopSignals::received,
                                .always_writes = true,
                                .seconds_before = StopSignals::seconds()});
  progress.emplace(simulation.run());
  if (!simulation.finish()) throw StoppedEarly();
}

}  // namespace

void run(const Arguments& arguments) {
  run_to_the_end(
      [&](const SimulationOptions& options) { return Simulation(arguments.subject, arguments.words, options); });
}

void resume(const Arguments& arguments) {
  run_to_the_end([&](const SimulationOptions& options) {
    return Simulation::resume(arguments.subject, arguments.words, options);
  });
}

}  // namespace templat::app
