#pragma once

// The real scalars, of which there may be none, and the potential of all fields.

#include "templat/cosmology/scalars/singlets.hpp"
#include "templat/cosmology/sector.hpp"

namespace templat::detail {

std::vector<SnapshotKind> scalar_snapshots(const Content& content);
std::unique_ptr<Sector> make_scalar_sector(Workbench& bench, Singlets& fields);

}  // namespace templat::detail
