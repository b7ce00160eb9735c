#pragma once

#include "templat/physics/inflation/homogeneous.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"

namespace templat::detail {

/// The lattice means of a run of real scalars at one moment, and the expansion that follows from them.
struct MeanFields {
  /// From averages that hold those of the scalars.
  MeanFields(Matter& matter, const Moment& moment, const Averages& averages);
  /// The same, but if they do not, it measures the scalars. Collective.
  static MeanFields of(Matter& matter, const Measured& now);

  [[nodiscard]] double speed_squared() const;
  /// A universe with these fields everywhere, and the same derivatives by ln a. It has a Hubble rate of its own.
  [[nodiscard]] Homogeneous as_universe(const ScalarPhysics& physics) const;

  double a;
  MeanMatter mean;
  double hubble;
  std::vector<double> phi;
  std::vector<double> velocity;  ///< In cosmic time.
};

}  // namespace templat::detail
