#pragma once

#include <functional>
#include <map>

#include "templat/cosmology/model_setup.hpp"
#include "templat/cosmology/scalars/model.hpp"

namespace templat::detail {

struct ModelEntry {
  std::string description;
  int scalars = 0;
  std::function<std::shared_ptr<const ScalarModel>(ModelSetup&)> make;
  std::string example;  ///< The text of its example parameter file.
};

/// By name. Filled before `main` starts.
std::map<std::string, ModelEntry>& registered_models();

/// Throws an InputError that names the nearest model.
const ModelEntry& model_named(const std::string& name);

}  // namespace templat::detail
