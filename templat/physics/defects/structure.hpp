#pragma once

#include "templat/physics/gauge/gauge_fields.hpp"

namespace templat::detail {

/// The comoving area of the walls, length of the strings or number of monopoles, for 1, 2 or 3 real components.
/// The ghosts must be current. Collective.
Quantity measure_structure(const GaugeFields& fields, int components);

}  // namespace templat::detail
