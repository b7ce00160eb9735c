#pragma once

// Sums over the lattice that count how fields wind. All are collective.

#include "templat/cosmology/measure/workbench.hpp"
#include "templat/physics/gauge/gauge_fields.hpp"

namespace templat::detail {

/// How many arrays the next function borrows.
inline constexpr int arrays_for_chern_simons = 9;

/// N_CS' = g^2 a^(alpha - 1) dx^3 / (2 pi^2) times the sum of p . b, with p and b centred on the sites. The first has
/// an error of order dx^2, and the second of order dx^4.
std::array<double, 2> chern_simons_rates(Workbench& bench, const GaugeFields& fields, double a);

/// How often the direction of a doublet covers the three-sphere.
double winding_number(const GaugeFields& fields, int doublet);

/// dx^3 times the sum of A . B, both centred on the sites.
double magnetic_helicity(const GaugeFields& fields, int u1_field);

}  // namespace templat::detail
