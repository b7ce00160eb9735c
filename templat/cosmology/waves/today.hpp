#pragma once

#include "templat/cosmology/settings.hpp"

namespace templat::detail {

/// What turns a measurement into what is seen today.
struct Redshift {
  double hertz_per_wavenumber;  ///< Of the comoving k in program units.
  double h2_omega_per_energy;   ///< Of an energy density in program units.
};

/// From scale factor `a`, where the universe has `total_energy` in program units.
Redshift redshift_to_today(const LaterHistory& history, const ProgramUnits& units, double a, double total_energy);

}  // namespace templat::detail
