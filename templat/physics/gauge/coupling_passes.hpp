#pragma once

// The passes over the arrays that kinetic functions and masses need beside the kick. Everything here is collective.

#include "templat/physics/gauge/gauge_fields.hpp"

namespace templat::detail {

/// Writes the couplings to their arrays.
void write_couplings(const GaugeFields& fields);

/// The split drifts, in passes of their own.
void drift_coupled_fields(const GaugeFields& fields, const Drifts& drifts);
/// Moves the potentials that have a kinetic function, and the Stueckelberg fields, by a Runge-Kutta stage.
void update_coupled_fields(const GaugeFields& fields, const Stage& stage);
/// Either of those in a fused pass, for a CPU's pipeline.
std::vector<RowStage> coupling_stages(const GaugeFields& fields, const Pass& pass);

/// Writes `factor` times the velocity that belongs to a momentum of a gauge field. It is that momentum, without the
/// term of an axion of SU(2), over any kinetic function.
void write_velocity(const GaugeFields& fields, int momentum, double factor, const Block& target);
// These multiply and divide `sites` by the kinetic function on the links of that momentum, if it has one.
void divide_by_function(const GaugeFields& fields, int momentum, const Block& sites);
void multiply_by_function(const GaugeFields& fields, int momentum, const Block& sites);

}  // namespace templat::detail
