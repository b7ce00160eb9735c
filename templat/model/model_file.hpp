#pragma once

#include "templat/model/registry.hpp"

namespace templat::detail {

/// Whether MODEL names a file rather than a registered model.
inline bool is_model_file(const std::string& model) { return model.find_first_of("./") != std::string::npos; }

/// Compiles a C++ or text model if need be, and returns its name and its entry. A text model may not declare a
/// parameter among `run_keys`, and gets a kernel for its defects if it or the run `declares_defects`. Collective.
std::pair<std::string, ModelEntry> load_model_file(const std::string& path, bool single_precision,
                                                   bool declares_defects, const Keys& run_keys,
                                                   const Communicator& ranks);

}  // namespace templat::detail
