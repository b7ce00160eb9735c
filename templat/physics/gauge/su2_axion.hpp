#pragma once

// The coupling of the first real scalar to SU(2). With theta = phi - reference, the Lagrangian gains
//   (4 c / beta) a^(alpha - 1) theta p . b,
// where the momentum p of the links and the magnetic field b are centred on the sites. The state holds the canonical
// momenta P = p + c y, where y is the mean of theta b over the ends of a link. Everything here is collective.

#include "templat/physics/gauge/gauge_fields.hpp"

namespace templat::detail {

/// Works out the derived arrays of p and of the clovers. The ghosts of the fields must be current.
void write_kinetic_momenta(const GaugeFields& fields);

/// For a start, whose momenta are still p: makes them P.
void make_momenta_canonical(const GaugeFields& fields);

/// Adds the coupling's forces to the registers, after the kick of that stage. It uses up the clovers.
void add_su2_axion_forces(const GaugeFields& fields, const Stage& stage);

/// The name that tuningPin knows.
inline constexpr const char* su2_axion_kernel = "links.axion";

}  // namespace templat::detail
