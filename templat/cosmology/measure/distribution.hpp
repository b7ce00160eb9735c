#pragma once

#include "templat/cosmology/measure/workbench.hpp"
#include "templat/lattice/reductions.hpp"

namespace templat::detail {

/// With the same bits on any ranks. Collective.
double mean_of_sites(const Workbench& bench, const Block& sites);
/// Of the sites of the transform. Collective.
Extremes<3> extremes_of_sites(const Workbench& bench);

/// The row extremes_NAME of an array if `extremes` is set, and the row histogram_NAME if there are `bins`. Collective.
void add_distribution(const std::string& name, const std::string& unit, const Block& sites, bool extremes, int bins,
                      const Workbench& bench, std::vector<Row>& rows);

}  // namespace templat::detail
