#pragma once

// Starts the C++ compiler, and reads what it answers.

#include <string>
#include <vector>

namespace templat::detail {

/// The compiler could not be started at all.
struct NoCompiler {
  std::string cause;
};

/// Runs the command with no shell between. All that it prints goes to `log`. Throws a NoCompiler.
bool compiler_succeeds(std::vector<std::string> words, const std::string& log);

/// The first errors in its `answer`, with our `copy` of the file and our number type under the names that the user
/// knows.
std::string complaints_in(const std::string& answer, const std::string& copy, const std::string& path);

/// The files that a rule for make, as -MMD writes it, depends on.
std::vector<std::string> prerequisites_in(const std::string& rule);

}  // namespace templat::detail
