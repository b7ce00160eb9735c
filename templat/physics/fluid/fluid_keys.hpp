#pragma once

#include "templat/simulation/extending.hpp"

namespace templat_fluid {

using namespace templat;

/// A place where a bubble may appear.
struct Bubble {
  double t;
  std::array<double, 3> position;  ///< x, y and z, as far as the lattice has them.
};

struct Nucleation {
  enum Kind { none, exponential, simultaneous, list };

  Kind kind = none;
  double rate = 1;
  double wall_speed = 1;
  std::int64_t count = 0;  ///< Of a simultaneous one.
  std::vector<Bubble> listed;

  // For scalars.
  int field = 0;
  double broken_value = 1;
  double stretch = 1;
};

struct FluidKeys {
  double w = 1.0 / 3;
  double viscosity = 0;
  double density = 1;  ///< The homogeneous physical e at the start, and the temperature that goes with it.
  double temperature = 1;
  double repair_limit = 1;
  bool is_higgsless = false;
  double strength = 0;
  bool has_waves = false;
  Nucleation nucleation;
};

void declare_fluid_keys(Keys& keys);
/// Refuses bad values, and warns of doubtful ones. Collective.
FluidKeys read_fluid_keys(SectorSetup& setup);

/// The homogeneous values of the scalars at the start.
std::vector<double> initial_scalars(const SectorSetup& setup);

}  // namespace templat_fluid
