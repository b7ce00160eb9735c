#pragma once

// The subcommands. All are collective, and throw InputError or RunError on every rank.

#include <string>
#include <vector>

namespace templat::app {

struct Arguments {
  std::string subject;             ///< A model, a checkpoint or a benchmark.
  std::vector<std::string> words;  ///< A parameter file and key=value pairs.
  bool json = false;
  bool exhaustive = false;
};

/// `run` and `resume` throw this when they have stopped early and saved a checkpoint.
struct StoppedEarly {};

void run(const Arguments& arguments);
void resume(const Arguments& arguments);
void check(const Arguments& arguments);
void linear(const Arguments& arguments);
void bench(const Arguments& arguments);
void tune(const Arguments& arguments);
void models(const Arguments& arguments);
void info(const Arguments& arguments);
void new_model(const Arguments& arguments);
void build(const Arguments& arguments);
void keys(const Arguments& arguments);

/// These start no MPI, so that they can start runs of their own. The call returns only if it fails.
bool is_python_command(std::string_view name);
int run_python(char** argv);

}  // namespace templat::app
