#pragma once

// What the names in the formula of a key stand for.

#include <map>
#include <string>
#include <vector>

#include "templat/cosmology/units.hpp"
#include "templat/io/formula.hpp"
#include "templat/io/parameters.hpp"

namespace templat::detail {

/// A quantity that has a value at each site.
struct SiteVariable {
  /// The label of the snapshot that holds it, and the name of its array there.
  std::string label;
  std::string group;
  int slope_axis = -1;   ///< If not negative, its forward difference along that axis is meant.
  bool is_norm = false;  ///< Of a charged field.
  bool is_angle = false;
  /// If it is simply an array of the state: the name of that, which formulas then read in place.
  std::string array;
  int scalar = -1;  ///< The real or charged scalar that it belongs to, if any.
  /// It holds no derivative of that scalar, in space or in time.
  bool is_value = false;
  bool gives_way = false;  ///< A user's sector may take its name.
};

/// A `let` of a text model that changes during the run.
struct VaryingDefinition {
  Formula formula;      ///< With numbers in place of the model's constants.
  std::string refusal;  ///< If a key cannot use it, the reason.
};

struct FormulaNames {
  using Numbers = std::map<std::string, double>;

  Numbers constants;
  std::map<std::string, SiteVariable> variables;
  /// Names that only some formulas may hold, beside the variables.
  std::vector<std::string> special{"t", "a", "H", "k", "x", "y", "z"};
  std::map<std::string, VaryingDefinition> definitions;
  std::vector<std::string> tables;     ///< Of a text model. The formulas of keys cannot call them.
  std::vector<std::string> ambiguous;  ///< Names of a text model that a run uses for something else.

  /// Reads the key as a formula of the constants and of `allowed`, with its definitions written out. Only an
  /// observable is `over_lattice`, and may hold the fields of a definition, and the lattice_functions.
  [[nodiscard]] Formula read(Parameters& parameters, const std::string& key, const std::vector<std::string>& allowed,
                             bool over_lattice = false) const;
  /// The same for a list of formulas. It has at least one.
  [[nodiscard]] std::vector<Formula> read_list(Parameters& parameters, const std::string& key,
                                               const std::vector<std::string>& allowed,
                                               bool over_lattice = false) const;
  /// What an observable may hold beside the constants.
  [[nodiscard]] std::vector<std::string> at_sites(const Geometry& geometry) const;

  /// Whether the model or a sector has given the name a meaning.
  [[nodiscard]] bool is_taken(const std::string& name) const;
  /// Adds a variable that is newer than the first release, unless its name is taken.
  void offer(const std::string& name, SiteVariable variable);

  /// Of a formula of the constants and of `more`. Throws a FormulaError for any other name.
  [[nodiscard]] double value_of(const Formula& formula, const Numbers& more) const;
  /// Makes NAME stand for an array of a snapshot, and NAME_x, NAME_y and NAME_z for its slopes.
  void add_with_slopes(const std::string& name, const SiteVariable& variable, const Geometry& geometry);
};

/// The functions that look beyond one site: mean, laplacian, gradient, and gradient_x and its like.
const std::vector<std::string>& lattice_functions();

/// x, y and z, as far as the lattice has them.
std::vector<std::string> coordinate_names(const Geometry& geometry);

}  // namespace templat::detail
