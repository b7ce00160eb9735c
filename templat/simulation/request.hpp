#pragma once

// From the words of a command to the parameters of a run.

#include "templat/simulation/checkpoint.hpp"

namespace templat::detail {

struct Request {
  std::string model;
  Parameters parameters;
  std::optional<Checkpoint> saved;
  /// The same run goes on, rather than a new one starting from `saved`.
  bool resumes = false;
  /// Its output files are cut back to the checkpoint and continued.
  bool continues_outputs = false;
  /// The backup that it will replace is its own.
  bool continues_backups = false;
};

/// `arguments` are a parameter file, if any, and key=value pairs. Collective.
Request request_run(const std::string& model, const std::vector<std::string>& arguments, const Communicator& ranks);

Request request_resume(const std::string& checkpoint, const std::vector<std::string>& arguments,
                       const Communicator& ranks);

/// Throws an InputError if a resumed run was given a value that would make it another run.
void require_same_run(Request& request);

}  // namespace templat::detail
