#pragma once

// The keys of the schedule and of the files.

#include "templat/simulation/input/settings.hpp"

namespace templat::detail {

void declare_output_keys(Keys& keys);

/// Those that the sectors may need, and those that need the sectors.
void read_spectrum_keys(Input& input, Universe& universe);
void read_output_keys(SectorSetup& setup, RunSettings& settings);

/// What fn_verbosity puts before the names of the files of a run with these resolved keys.
std::string name_start(const std::string& model, const KeyValues& keys);

}  // namespace templat::detail
