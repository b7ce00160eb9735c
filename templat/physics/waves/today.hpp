#pragma once

#include <limits>

#include "templat/cosmology/keys/input.hpp"
#include "templat/cosmology/units.hpp"

namespace templat::detail {

/// The universe between a measurement and today: a stage of constant w, then radiation that keeps its entropy.
struct LaterHistory {
  double equation_of_state = 1.0 / 3;
  double reheating_temperature = std::numeric_limits<double>::infinity();  ///< GeV, at the end of that stage.
  double degrees_of_freedom = 106.75;
  double entropy_degrees_of_freedom = 106.75;
};

/// From the keys that end in Reheating.
LaterHistory read_later_history(Input& input);

/// What turns a measurement into what is seen today.
struct Redshift {
  double hertz_per_wavenumber;  ///< Of the comoving k in program units.
  double h2_omega_per_energy;   ///< Of an energy density in program units.
};

/// h^2 Omega today of waves that held all the energy in the era of radiation.
double h2_omega_of_radiation(const LaterHistory& history);

/// From scale factor `a`, where the universe has `total_energy` in program units.
Redshift redshift_to_today(const LaterHistory& history, const ProgramUnits& units, double a, double total_energy);

}  // namespace templat::detail
