#pragma once

#include <functional>
#include <map>
#include <string>

#include "templat/core/communicator.hpp"
#include "templat/cosmology/model_setup.hpp"
#include "templat/cosmology/sector_setup.hpp"

namespace templat::detail {

struct ModelEntry {
  std::string description;
  /// Reads the model's keys and states its facts. Collective.
  std::function<void(Parameters&, ModelFacts&, const Communicator&)> make;
  std::string example;                 ///< The text of its example parameter file.
  std::vector<Key> keys;               ///< Those of its own that it has declared.
  std::vector<std::string> own_names;  ///< Those that are known before it reads its keys.
  std::vector<SectorKind> sectors;     ///< Those that its file registers.
};

/// Lets the model state its facts, with the defaults that it has declared. Collective.
void state_facts(const ModelEntry& model, Parameters& parameters, ModelFacts& facts, const Communicator& ranks);

/// Those that are part of the program, by name. Filled before `main` starts.
std::map<std::string, ModelEntry>& registered_models();

/// Throws an InputError that names the nearest model.
const ModelEntry& model_named(const std::string& name);

}  // namespace templat::detail
