#pragma once

#include "templat/cosmology/measure/workbench.hpp"

namespace templat::detail {

/// The row extremes_NAME of an array if `extremes` is set, and the row histogram_NAME if there are `bins`. Collective.
void add_distribution(const std::string& name, const std::string& unit, const Block& sites, bool extremes, int bins,
                      const Workbench& bench, std::vector<Row>& rows);

}  // namespace templat::detail
