#pragma once

#include "templat/cosmology/sector_setup.hpp"
#include "templat/physics/gauge/field_parts.hpp"
#include "templat/physics/scalars/scalar_physics.hpp"

namespace templat::detail {

/// Terms that add to a real scalar or a part of another field, or to its time derivative.
struct AddedStart {
  FieldPart part;
  bool derivative = false;
  std::optional<Formula> formula;
  /// The variance per unit ln k.
  std::function<double(double k)> spectrum;
  std::optional<double> temperature;
  std::string array_file;
  std::string array_name;
  /// How many, their radius, the width of their walls and their height; then any centres that were given.
  std::vector<double> bubbles;

  [[nodiscard]] std::string key(const char* stem) const { return concat(stem, part.name, derivative ? "_dot" : ""); }
};

void declare_start_keys(Keys& keys);

/// Each holds those before it. Only the model's fields have time derivatives, temperatures and bubbles.
enum class StartKinds { spectra, profiles, of_model };

/// None for a run from a saved state. Collective.
std::vector<AddedStart> read_starts(SectorSetup& setup, const std::vector<FieldPart>& parts, StartKinds kinds);
/// Those of the model's fields.
std::vector<AddedStart> read_added_starts(SectorSetup& setup);

}  // namespace templat::detail
