#pragma once

#include "templat/physics/gauge/gauge_fields.hpp"

namespace templat::detail {

/// Writes to nine arrays, by axis and then by colour, the sum of the four plaquettes that start at a site and face that
/// axis. It is 4 g dx^2 times the magnetic field b of SU(2) there. The ghosts of the links must be current.
void write_clovers(const GaugeFields& fields, const Storages& clovers);

}  // namespace templat::detail
