#pragma once

#include <functional>
#include <map>

#include "templat/core/communicator.hpp"
#include "templat/cosmology/model_setup.hpp"
#include "templat/cosmology/scalars/model.hpp"

namespace templat::detail {

struct ModelEntry {
  std::string description;
  /// Reads the model's keys and states its facts. Collective.
  std::function<std::shared_ptr<const ScalarModel>(Parameters&, ModelFacts&, const Communicator&)> make;
  std::string example;                 ///< The text of its example parameter file.
  std::vector<std::string> own_names;  ///< Those that are known before it reads its keys.
};

/// By name. Filled before `main` starts.
std::map<std::string, ModelEntry>& registered_models();

/// Throws an InputError that names the nearest model.
const ModelEntry& model_named(const std::string& name);

}  // namespace templat::detail
