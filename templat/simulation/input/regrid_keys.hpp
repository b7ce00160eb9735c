#pragma once

// The keys that move a run to other lattices. Its keys N and dt stay those of its first lattice.

#include "templat/cosmology/sector_setup.hpp"
#include "templat/simulation/input/settings.hpp"

namespace templat::detail {

inline constexpr const char* regrid_series = "regrid";

void declare_regrid_keys(Keys& keys);

/// Once the box and the times are read. It gives the universe the lattice and the step that the run has come to.
void read_regridding(Input& input, const Request& request, RunSettings& settings);

/// Once the sectors are made: refuses those that cannot move, and declares the series.
void check_regridding(SectorSetup& setup, const RunSettings& settings);

/// The key that a message about the step after that regridding should point to.
std::string origin_of_regrid(Parameters& parameters, const char* key);

/// The keys of a checkpoint, which describe its arrays. Those that regridding has changed are kept under other names.
KeyValues keys_to_save(const RunSettings& settings);
/// For a new run from a state that has moved: the keys that are given as for its first lattice yield to the saved ones.
void drop_keys_of_first_lattice(Parameters& parameters, const Checkpoint& saved);
/// The keys of the run that has saved those.
KeyValues keys_before_regridding(const KeyValues& saved);

}  // namespace templat::detail
