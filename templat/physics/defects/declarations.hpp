#pragma once

// The keys that declare walls, strings and monopoles in any model.

#include "templat/cosmology/sector_setup.hpp"

namespace templat::detail {

/// The key that names the declaration whose fields start as a network.
inline constexpr const char* network_key = "defectStart";

struct Declaration {
  std::string name;
  std::string key;
  int codimension;  ///< 1 for walls, 2 for strings and 3 for monopoles.
  /// One for each component of the field F. None if it is a whole complex scalar.
  std::vector<Formula> components;
  int vacua = 0;  ///< Not 0 if the one component is an angle.
  std::optional<int> complex_scalar;
  /// If the components are simply different arrays of scalars: their positions.
  std::vector<int> arrays;
  /// For each variable of the model, 1 if the declaration mentions it.
  std::vector<int> mentions;
  Formula vacuum = number_formula(1);
  Formula core;
  bool has_own_core = false;

  /// |F| in the vacuum. Throws a RunError unless that is positive.
  [[nodiscard]] double vacuum_at(const Universe& universe, double t, double a) const;
  /// The keys that say what it is.
  [[nodiscard]] std::vector<std::string> keys() const { return {key, "defectVacuum." + name, "core." + name}; }
};

void declare_declaration_keys(Keys& keys);

/// Whether any key declares defects.
bool has_declarations(Input& input);

/// In the order in which they were written. It also defines NAME_core for the formulas that are read later.
std::vector<Declaration> read_declarations(SectorSetup& setup);

}  // namespace templat::detail
