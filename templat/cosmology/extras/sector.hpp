#pragma once

#include "templat/cosmology/scalars/singlets.hpp"
#include "templat/cosmology/sector.hpp"

namespace templat::detail {

/// The snapshot label of an observable is this, and its name.
inline constexpr const char* observable_label = "observable_";

/// The starts and observables that formulas define. `sectors` must outlive it.
std::unique_ptr<Sector> make_extras_sector(Workbench& bench, Singlets& singlets, const Sectors& sectors);

/// Adds one to the fields, which have started.
void add_to_start(Workbench& bench, Singlets& singlets, const ExtraStart& extra, double a);

/// Friction and noise. Null if the run has neither.
std::unique_ptr<Dissipation> make_dissipation(Workbench& bench, Singlets& singlets);

}  // namespace templat::detail
