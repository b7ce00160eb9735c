#pragma once

#include "templat/cosmology/sector_setup.hpp"

namespace templat::detail {

/// Reads the keys of the Gaussian fields from which defects form, and lets the scalars draw them. Any model may start
/// so. A model `of_defects` must.
void read_network_start(SectorSetup& setup, bool of_defects);

}  // namespace templat::detail
