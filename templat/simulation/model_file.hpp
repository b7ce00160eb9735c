#pragma once

#include "templat/core/communicator.hpp"

namespace templat::detail {

/// Whether MODEL names a file rather than a registered model.
inline bool is_model_file(const std::string& model) { return model.find_first_of("./") != std::string::npos; }

/// Compiles a C++ or text model if need be, registers it, and returns its name. Collective.
std::string load_model_file(const std::string& path, bool single_precision, const Communicator& ranks);

}  // namespace templat::detail
