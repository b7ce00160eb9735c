#pragma once

#include "templat/cosmology/measure/results.hpp"
#include "templat/cosmology/universe.hpp"

namespace templat::detail {

/// The sectors' own rows, then the energies, the scale factor and the check of the constraint, where they apply.
/// Without expansion the check is against `first_energy`.
std::vector<Row> all_rows(const Measured& measured, const Universe& universe, double first_energy);

}  // namespace templat::detail
