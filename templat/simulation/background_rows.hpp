#pragma once

#include "templat/cosmology/expansion.hpp"
#include "templat/cosmology/matter.hpp"

namespace templat::detail {

/// The matter's own rows, then the energies, the scale factor and the check of the constraint, where they apply.
/// Without expansion the check is against `first_energy`.
std::vector<Row> all_rows(const Averages& averages, const Expansion& expansion, double a, double a_dot,
                          double first_energy);

/// The series of those rows.
std::vector<std::string> all_series(const Matter& matter, const Expansion& expansion);

}  // namespace templat::detail
