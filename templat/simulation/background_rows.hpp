#pragma once

#include "templat/cosmology/expansion.hpp"
#include "templat/cosmology/matter.hpp"
#include "templat/simulation/measured.hpp"

namespace templat::detail {

/// Counts a bath, whose energy density times a^4 is given, among the energies of a run that has one.
void add_bath(Measured& measured, const Physics& physics, double bath);

/// The matter's own rows, then the energies, the scale factor and the check of the constraint, where they apply.
/// Without expansion the check is against `first_energy`.
std::vector<Row> all_rows(const Measured& measured, const Physics& physics, double first_energy);

/// The series of those rows.
std::vector<std::string> all_series(const Matter& matter, const Physics& physics);

/// Those rows for the fields as they are, for the sake of their columns. Collective.
std::vector<Row> sample_rows(Matter& matter, const Physics& physics, const Moment& moment = {});

}  // namespace templat::detail
