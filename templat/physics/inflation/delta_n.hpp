#pragma once

// Delta N: how many e-folds each site needs, as a universe of its own, to reach a surface.

#include "templat/cosmology/sector_setup.hpp"
#include "templat/physics/inflation/inflation_kernels.hpp"
#include "templat/physics/inflation/mean_fields.hpp"

namespace templat::detail {

class DeltaN {
 public:
  /// Reads the keys that start with deltaN.
  explicit DeltaN(SectorSetup& setup);

  /// Fills the array as SeparateUniverses says, and warns of what makes that unreliable. Collective.
  void count_efolds(const Moment& moment, const MeanFields& means, const Block& target) const;

  /// That a typical site takes.
  [[nodiscard]] double steps() const { return efolds_ / step_; }

 private:
  /// The e-folds of a site that holds the means.
  [[nodiscard]] double efolds_of_mean(const InflationKernels& kernels, SeparateUniverses universes,
                                      const MeanFields& means) const;
  [[nodiscard]] double last_density(const MeanFields& means) const;

  Matter& matter_;
  const ScalarFields& scalars_;
  double efolds_;
  double most_efolds_;
  double step_;
  Program surface_;  ///< Empty for that of uniform density.
};

}  // namespace templat::detail
