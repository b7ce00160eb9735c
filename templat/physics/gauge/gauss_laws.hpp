#pragma once

// Makes any fields obey the Gauss laws, by adding a gradient to each electric field. The law of a massive field is
// solved by the momentum of its theta alone, so it can have any charge. Everything here is collective.

#include "templat/cosmology/measure/workbench.hpp"
#include "templat/physics/gauge/gauge_fields.hpp"

namespace templat::detail {

/// How many arrays the functions below borrow.
inline int arrays_for_gauss_laws(const GaugeContent& content) { return content.su2_fields > 0 ? 9 : 1; }

/// For a start. A mean charge is treated as `netCharge` says, but for SU(2) only if the links are 1 but for their
/// vacuum. Throws an InputError if the laws have no solution.
void solve_gauss_laws(Workbench& bench, const GaugeFields& fields, bool has_trivial_links);

/// Keeps the charges from costing an energy that grows as 1 / mass^2. It moves the longitudinal part of the potential
/// into theta, where charged scalars do not feel it, and gives any charge that is left over the screened electric field
/// of least energy. `mass_squared` is a^2 m^2 / f. The law of the field is yet to be solved.
void prepare_massive_field(Workbench& bench, const GaugeFields& fields, int g, double mass_squared);

/// For U(1) fields whose mean charges are in order.
void restore_gauss_laws(Workbench& bench, const GaugeFields& fields);

/// Transforms the U(1) fields and the charged scalars so that no potential has a divergence.
void take_to_coulomb_gauge(Workbench& bench, const GaugeFields& fields);

}  // namespace templat::detail
