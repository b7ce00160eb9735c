#pragma once

// Formulas that are evaluated at every site by a small interpreter, so that changing one compiles nothing.

#include "templat/cosmology/sector.hpp"

namespace templat::detail {

/// x, y and z, as far as the lattice has them.
std::vector<std::string> coordinate_names(const Geometry& geometry);

/// Writes the formula to the sites of the transform; with a `mask`, 0 wherever that is 0. Its names are the
/// coordinates, `numbers`, the constants, and the variables, which `sectors` supply at `moment`. Collective.
void write_formula(Workbench& bench, const Formula& formula, const std::map<std::string, double>& numbers = {},
                   const Sectors* sectors = nullptr, const Moment& moment = {}, const Formula* mask = nullptr);

}  // namespace templat::detail
