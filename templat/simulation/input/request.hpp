#pragma once

// From the words of a command to the parameters of a run.

#include "templat/model/registry.hpp"
#include "templat/simulation/output/checkpoint.hpp"

namespace templat::detail {

struct Request {
  std::string model;
  ModelEntry entry;
  Parameters parameters;
  std::vector<std::string> arguments;  ///< Of `resume`, as they were typed.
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

/// The saved keys, with their paths made to hold from the present directory. If the checkpoint has moved with its
/// outputs, they are found beside it; otherwise they are where the run wrote them. Collective.
KeyValues with_paths_from_here(const Checkpoint& checkpoint, const Communicator& ranks);

/// Whether two values of outputfile mean the same files.
bool same_place(const std::string& first, const std::string& second);

}  // namespace templat::detail
