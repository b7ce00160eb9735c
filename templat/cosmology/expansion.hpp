#pragma once

#include "templat/cosmology/dynamics.hpp"
#include "templat/cosmology/units.hpp"

namespace templat::detail {

double energy_density(const EnergySums& sums, double a);

/// The equations of the scale factor, in program time.
struct Expansion {
  enum class Kind { none, self_consistent, fixed };

  Kind kind = Kind::self_consistent;
  ProgramUnits units;
  // Of a fixed background.
  double equation_of_state = 1.0 / 3;
  double initial_rate = 0;  ///< a'(start)
  double start = 0;

  [[nodiscard]] bool is_prescribed() const { return kind != Kind::self_consistent; }
  [[nodiscard]] double prescribed_a(double t) const;
  [[nodiscard]] double prescribed_a_dot(double t) const;

  /// a'', or 0 if a is prescribed.
  [[nodiscard]] double acceleration(const EnergySums& sums, double a) const;
  /// a'^2 by the Friedmann constraint.
  [[nodiscard]] double constrained_a_dot_squared(const EnergySums& sums, double a) const;
};

}  // namespace templat::detail
