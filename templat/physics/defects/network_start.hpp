#pragma once

// The Gaussian fields from which defects form.

#include "templat/cosmology/sector_setup.hpp"
#include "templat/physics/defects/declarations.hpp"

namespace templat::detail {

/// Reads their keys, and lets the scalars draw them. Any model may start so. A built-in model `of_defects` must. Unless
/// the keys declare defects, all real scalars share one such field, and each complex scalar has its own.
void read_network_start(SectorSetup& setup, bool of_defects);

/// With declarations, only the fields of one of them start so.
void start_declared_network(SectorSetup& setup, const std::vector<Declaration>& declarations);

}  // namespace templat::detail
