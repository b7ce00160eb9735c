#pragma once

// Initial conditions that obey the Gauss laws. `name` picks the random numbers.

#include "templat/cosmology/measure/workbench.hpp"
#include "templat/physics/gauge/gauge_fields.hpp"

namespace templat::detail {

/// Charged field `k`. In each mode its momentum is a real multiple of its value, so that the total charge is 0. Only
/// where the potential holds its parts does each get the vacuum of a real scalar.
void start_charged(Workbench& bench, const ScalarFields& fields, int k, const std::string& name, bool fluctuates,
                   const Instant& now);

/// The random modes of a U(1) field, or of one colour.
struct VectorStart {
  GaugeModes modes;
  std::string name;
  Instant now;
  double function = 1;  ///< The homogeneous values of f and of m^2.
  double mass_squared = 0;
  /// If not 0, the field gets only the modes that a lattice of this size lacks, at their full strength.
  std::int64_t known_side = 0;

  /// What the mass adds to k^2.
  [[nodiscard]] double comoving_mass_squared() const { return now.a * now.a * mass_squared / function; }
};

/// Adds `factor` times one component of the potential, or of its momentum, to `target`.
void add_vector_modes(Workbench& bench, const VectorStart& start, int axis, bool momentum, double factor,
                      const Block& target);

/// Sets `target` to one component of the field without curl whose divergence is the charge in the transform's sites.
void start_electric_field(Workbench& bench, int axis, const Block& target);

}  // namespace templat::detail
