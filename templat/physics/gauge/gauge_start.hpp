#pragma once

// Initial conditions that obey the Gauss laws. `name` picks the random numbers.

#include "templat/cosmology/measure/workbench.hpp"
#include "templat/physics/gauge/gauge_fields.hpp"

namespace templat::detail {

/// Charged field `k`. In each mode its momentum is a real multiple of its value, so that the total charge is 0. Only
/// where the potential holds its parts does each get the vacuum of a real scalar.
void start_charged(Workbench& bench, const ScalarFields& fields, int k, const std::string& name, bool fluctuates,
                   const Instant& now);

/// One component of a vector potential in the vacuum.
void draw_potential(Workbench& bench, const std::string& name, int axis, const Block& target);

/// One component of the field whose divergence is the charge in the transform's sites, plus `vacuum_factor` times
/// the transverse electric field of `modes`.
void start_electric_field(Workbench& bench, GaugeModes modes, const std::string& name, int axis, double vacuum_factor,
                          double a, double a_dot, const Block& target);

}  // namespace templat::detail
