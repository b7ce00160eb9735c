#pragma once

// Lets the keys of the start, such as start.NAME, shape a sector's own quantities too.

#include "templat/physics/formulas/start_keys.hpp"

namespace templat::detail {

/// What the keys start.NAME, startSpectrum.NAME, startSpectrumTable.NAME and startArray.NAME give.
class StartProfile {
 public:
  /// Reads the keys. Collective.
  StartProfile(SectorSetup& setup, const std::string& name);
  /// Adds the profile to an array of the state, during Sector::start. Collective.
  void add_to(const std::string& array) const;

 private:
  Matter& matter_;
  std::vector<AddedStart> starts_;
};

/// A Gaussian vector field, whose parts along k and across it have the variances per unit ln k that the keys
/// startSpectrum.NAME and startSpectrumTable.NAME give for the two names. It is 0 on the Nyquist planes.
class StartVector {
 public:
  StartVector(SectorSetup& setup, const std::string& along, const std::string& across);
  /// Adds its parts x, y and z to three arrays of the state. Collective.
  void add_to(const std::array<std::string, 3>& arrays) const;

 private:
  Matter& matter_;
  std::string name_;
  std::array<std::vector<AddedStart>, 2> starts_;
};

// The rest is for the library's own use.

/// Declares the memory and the files that these starts take.
void declare_needs_of_starts(SectorSetup& setup, const std::vector<AddedStart>& starts);
/// Leaves in the transform a Gaussian field with that variance per unit ln k, which kCutOff does not cut.
void draw_spectrum(Workbench& bench, const std::string& name, const std::function<double(double)>& spectrum);
/// Leaves there a formula, a spectrum or an array.
void write_profile(Matter& matter, const AddedStart& added);
/// Throws an InputError unless the sites of the transform are finite.
void require_finite_start(Workbench& bench, const AddedStart& added);

}  // namespace templat::detail
