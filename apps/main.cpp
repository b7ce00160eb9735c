#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <optional>
#include <set>

#include "commands.hpp"
#include "stop_signals.hpp"
#include "templat/core/errors.hpp"
#include "templat/core/machine.hpp"
#include "templat/core/runtime.hpp"

namespace {

using namespace templat;

constexpr int bad_input = 2;
constexpr int run_failed = 3;
constexpr int stopped_early = 4;

int dispatch(int argc, char** argv) {
  CLI::App program("Simulates the early universe on a lattice.", "templat");
  program.set_version_flag("--version", "templat " + detail::version());
  program.require_subcommand(0, 1);
  app::Arguments arguments;
  const auto add = [&](const char* name, void (*command)(const app::Arguments&), const char* help,
                       const char* subject = nullptr, const char* subject_help = nullptr) {
    CLI::App* const subcommand = program.add_subcommand(name, help);
    subcommand->callback([command, &arguments] { command(arguments); });
    if (subject != nullptr) {
      subcommand->add_option(subject, arguments.subject, subject_help)->required();
      subcommand->add_option("SETTINGS", arguments.words, "[FILE] [key=value ...]");
    }
    return subcommand;
  };
  const char* const model_help = "A name from `templat models`, or a model file. With no FILE, its example runs";
  add("run", app::run, "Run a model", "MODEL", model_help);
  add("resume", app::resume, "Continue a run from its checkpoint", "CHECKPOINT", "Such as lphi4_backup.h5");
  add("check", app::check, "Show a run's parameters, stability, resolution, memory, disk use and time", "MODEL",
      model_help);
  add("linear", app::linear, "Find the background, n_s, r, the linear spectra and Floquet exponents, with no lattice",
      "MODEL", model_help);
  add("bench", app::bench, "Measure speed", "CASE",
      "A model, or suite, launch, transfer, stream, reduce, gemm, halo or fft")
      ->add_flag("--json", arguments.json, "Print one JSON object");
  add("tune", app::tune, "Tune a model's kernels ahead of a run", "MODEL", model_help)
      ->add_flag("--exhaustive", arguments.exhaustive, "Then try every choice, and compare");
  // Only for the help: `main` hands them to the Python package.
  program.add_subcommand("plot", "Draw the figures and the report of one or more runs");
  program.add_subcommand("scan", "Run a grid of parameters and seeds");
  program.add_subcommand("converge", "Rerun with a finer step, a finer lattice and a larger box, and compare");
  add("new", app::new_model, "Write a model and its parameter file to start from", "NAME",
      "NAME for C++, or NAME.model for text");
  add("build", app::build, "Compile a model file ahead of its runs", "MODEL", "A model file");
  add("keys", app::keys, "List every parameter")
      ->add_option("MODEL", arguments.subject, "Only those that this model and its sectors declare");
  add("models", app::models, "List the models");
  add("info", app::info, "Show the version, back end and device");

  try {
    program.parse(argc, argv);
    if (program.get_subcommands().empty()) throw InputError("no command was given.\n", program.help());
  } catch (const CLI::Success& answer) {
    if (Communicator().rank() == 0) program.exit(answer);
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what(), ". See templat --help.");
  }
  return 0;
}

/// For errors that every rank has.
int report(const std::exception& error, int exit_code) {
  if (Communicator().rank() == 0) std::cerr << "error: " << error.what() << std::endl;
  return exit_code;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1 && app::is_python_command(argv[1])) return app::run_python(argv);
  const std::string command = argc > 1 ? argv[1] : "";
  // A request to stop may come at any time, also while MPI starts or a model compiles.
  std::optional<app::StopSignals> signals;
  if (command == "run" || command == "resume") signals.emplace();
  // These also work on a login node that has no GPU. Kokkos would answer --help with its own options.
  const bool without_kernels =
      std::set<std::string>{"", "build", "new", "keys", "models", "--version"}.contains(command) ||
      std::any_of(argv + 1, argv + argc, [](std::string_view word) { return word == "--help" || word == "-h"; });
  if (signals) app::StopSignals::hold();
  const Runtime runtime(argc, argv, without_kernels ? detail::Kernels::no : detail::Kernels::yes);
  if (signals) app::StopSignals::listen();
  try {
    return dispatch(argc, argv);
  } catch (const app::StoppedEarly&) {
    return stopped_early;
  } catch (const InputError& error) {
    return report(error, bad_input);
  } catch (const RunError& error) {
    return report(error, run_failed);
  } catch (const std::exception& error) {
    // The other ranks do not know of this one, and would wait for ever.
    std::cerr << "error on rank " << Communicator().rank() << ": " << error.what() << std::endl;
    if (Communicator().size() > 1) MPI_Abort(MPI_COMM_WORLD, run_failed);
    return run_failed;
  }
}
