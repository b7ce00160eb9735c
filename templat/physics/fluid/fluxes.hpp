#pragma once

#include "templat/physics/fluid/fluid.hpp"

namespace templat_fluid {

/// What the pass of a stage finds out about the state before it.
struct StageReport {
  double repairs;
  double fallbacks;
  // Means, if they were asked for.
  double fluid_energy;  ///< E less the vacuum energy.
  double vacuum_energy;
  double thermal_energy;
  double z_squared;
};

/// Adds the rates of the ideal fluid, in one pass.
template <typename T>
StageReport add_ideal_rates(const Fluid<T>& fluid, const Instant& now, Rates& rates, bool with_means);

/// Adds those of the shear viscosity, in two. It needs four arrays of work space.
template <typename T>
void add_viscous_rates(const Fluid<T>& fluid, const Instant& now, Rates& rates);

}  // namespace templat_fluid
