#pragma once

// The keys of the axions, and what a run demands of kinetic functions and masses.

#include "templat/cosmology/keys/input.hpp"
#include "templat/cosmology/sector_internals.hpp"
#include "templat/physics/gauge/gauge_fields.hpp"

namespace templat::detail {

/// The number of the state that holds the initial mean of an axion of SU(2).
inline constexpr const char* initial_axion_number = "axion.initial_mean";

void declare_coupling_keys(Keys& keys);

/// An axion also changes how the scalars may start.
void read_coupling_keys(Input& input, GaugeFields& fields, ScalarPhysics& scalars, bool from_saved_state);

/// For a state that was saved without the key axionReference, and now gets it.
void warn_of_new_reference(const SavedRun& saved, const GaugeFields& fields);

/// As messages call it, such as "the kinetic function of U1_0".
std::string name_of_coupling(const GaugeContent& content, int coupling);

}  // namespace templat::detail
