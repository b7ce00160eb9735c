#pragma once

// Formulas that are evaluated at every site by a small interpreter, so that changing one compiles nothing.

#include "templat/cosmology/matter.hpp"

namespace templat::detail {

/// Writes the formula to the sites of the transform; with a `mask`, 0 wherever that is 0. Its names are the
/// coordinates, the constants, t and a, and the variables, which the sectors supply at `moment`. Collective.
void write_formula(Matter& matter, const Formula& formula, const Moment& moment = {}, const Formula* mask = nullptr);

}  // namespace templat::detail
