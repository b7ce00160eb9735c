#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <typeindex>
#include <vector>

#include "templat/cosmology/model_function.hpp"
#include "templat/cosmology/units.hpp"

namespace templat::detail {

/// What a model's constructor has stated.
struct ModelFacts {
  ProgramUnits units;
  bool awaits_units = true;  ///< Until `set_units` is called.
  double field_noise = 1;
  double momentum_noise = 1;
  /// For formulas: the names of the fields, and the values of the parameters.
  std::vector<std::string> names;
  std::map<std::string, double> constants;
  std::map<std::string, double> declared_defaults;
  bool uses_time = false;
  bool uses_hubble = false;
  bool uses_core_factor = false;                  ///< Its potential holds the factor of doResolutionPreserving.
  bool has_table_of_two = false;                  ///< A table of two variables.
  std::optional<double> first_horizon;            ///< a H of the homogeneous start, if kIROverH needs it.
  bool counts_from_big_bang = false;              ///< A fixed background then needs no H0.
  std::string directory;                          ///< Of the model's file, if it has one.
  std::string table_values;                       ///< Of all its tables, as text.
  std::vector<std::shared_ptr<void>> kept_alive;  ///< What the model points to.

  // What sectors may ask about it: see SectorSetup.
  std::set<std::string> statements;
  std::map<std::string, ModelFunction> functions;
  std::vector<ModelScalar> real_scalars;

  /// What it has stated for one kind of physics, which defines the type `Part`. It starts out empty.
  template <typename Part>
  Part& part() {
    std::shared_ptr<void>& found = parts[typeid(Part)];
    if (!found) found = std::make_shared<Part>();
    return *static_cast<Part*>(found.get());
  }
  std::map<std::type_index, std::shared_ptr<void>> parts;
};

}  // namespace templat::detail
