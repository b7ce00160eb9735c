#pragma once

#include "templat/cosmology/sector_setup.hpp"

namespace templat::detail {

/// Gives the variables from that position on the outputs that follow from their declarations: averages, a spectrum, a
/// snapshot label, and names in formulas.
void add_standard_outputs(SectorSetup& setup, std::size_t first_place);

}  // namespace templat::detail
