#pragma once

#include "templat/io/parameters.hpp"
#include "templat/model/registry.hpp"

namespace templat::detail {

/// A model's parameters and constant definitions, its units, and the Planck mass.
std::map<std::string, double> constants_of(const ModelFacts& facts);

/// While it lives, the formula of any key may hold the model's constants. A model states those only after some keys
/// have been read, so if one of these keys asks for them, the model is first made on trial.
class ModelConstants {
 public:
  ModelConstants(const ModelEntry& model, Parameters& parameters, const Communicator& ranks);
  ModelConstants(const ModelConstants&) = delete;
  ModelConstants& operator=(const ModelConstants&) = delete;
  ~ModelConstants() { parameters_.look_up_names_with({}); }

  /// Takes the facts of the real model. Throws an InputError if a value from the trial turns out to be wrong.
  void confirm(const ModelFacts& facts);

 private:
  /// Collective.
  std::optional<double> value_of(const std::string& name);

  const ModelEntry& model_;
  Parameters& parameters_;
  Parameters unread_;
  const Communicator& ranks_;
  std::optional<std::map<std::string, double>> constants_;
  std::map<std::string, double> used_;
};

}  // namespace templat::detail
