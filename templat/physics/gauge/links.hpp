#pragma once

// The equations of the SU(2) links U and their momenta p.

#include "templat/physics/gauge/gauge_fields.hpp"

namespace templat::detail {

/// U becomes exp(i duration a^(alpha - 1) g dx p) U, for each drift in turn.
void drift_links(const GaugeFields& fields, const Drifts& drifts);
/// The same with the registers of a Runge-Kutta stage, which also moves p.
void update_links(const GaugeFields& fields, const Stage& stage);
/// p' is the sum of the plaquettes that hold the link, plus the colour current of the doublets.
void kick_links(const GaugePass& pass);

}  // namespace templat::detail
