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

/// What that takes beside the fields, in the memory of the kernels.
double start_bytes(const Physics& physics);

/// Three coordinates for each bubble, along the axes of the lattice.
std::vector<double> bubble_centres(const Physics& physics, const ExtraStart& extra);

/// Friction and noise. Null if the run has neither.
std::unique_ptr<Dissipation> make_dissipation(Workbench& bench, Singlets& singlets);

}  // namespace templat::detail
