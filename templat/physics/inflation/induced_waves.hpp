#pragma once

// The gravitational waves that zeta induces when it enters the horizon in the era of radiation.

#include "templat/physics/inflation/effective_k.hpp"

namespace templat::detail {

/// The potential and the five parts of the waves, each with its derivative and their two registers.
inline constexpr int arrays_of_induced_waves = 24;

/// The conformal times from the start of the steps to their end at `last` / kIR.
std::vector<double> times_of_induced_waves(const Universe& universe, double last, double phase_per_step);

/// Omega_GW at the last of those times, for the zeta whose modes are in the transform. Collective.
Spectrum induced_waves(State& state, Workbench& bench, const EffectiveSpectra& meter, const std::vector<double>& times);

}  // namespace templat::detail
