#pragma once

// Compiles a model with the library's own compiler and flags, keeps the result by its content, and loads it.

#include <string>

#include "templat/core/communicator.hpp"

namespace templat::detail {

struct ModelSource {
  std::string path;  ///< The user's file.
  std::string code;
  bool is_generated = false;  ///< From a text model, rather than the file's own content.
};

struct CompiledLibrary {
  std::string path;
  std::string headers_digest;  ///< Of the user's own headers that the model includes. Empty if there are none.
};

/// Where the program's own files are: beside the installed library, or in the build tree.
std::string data_directory();

/// The first rank of each node compiles it, unless the cache has it. Throws an InputError with the compiler's first
/// complaints. Collective.
CompiledLibrary compile_model(const ModelSource& source, bool single_precision, const Communicator& ranks);

/// Its models register themselves. Collective.
void load_library(const std::string& path, const Communicator& ranks);

}  // namespace templat::detail
