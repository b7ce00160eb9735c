#pragma once

#include "templat/cosmology/measure/results.hpp"
#include "templat/cosmology/universe.hpp"
#include "templat/spectral/shells.hpp"

namespace templat::detail {

/// Turns the modes in a transform into the variance per unit ln k.
class SpectrumMeter {
 public:
  /// Collective, as are the measurements.
  SpectrumMeter(const Transform& transform, const Geometry& geometry, const SpectrumSettings& settings);

  [[nodiscard]] const Bins& bins() const { return bins_; }

  /// Also gives the variance of the field, if asked.
  Spectrum measure(const Transform& transform, ModePart part = ModePart::both, double* variance = nullptr);
  /// weights[bin] times the mean of |mode|^2 in each bin.
  Spectrum weighted_power(const Transform& transform, const std::vector<double>& weights);

  /// Those of a lattice that need not exist. It takes a moment for each mode of one octant.
  static Bins bins_of(const Geometry& geometry, const SpectrumSettings& settings);
  static double bins_expected(const Geometry& geometry, const SpectrumSettings& settings);
  static double bytes_needed(const Geometry& geometry, const SpectrumSettings& settings);

 private:
  [[nodiscard]] Spectrum weighted(const ShellStatistics& power, const std::vector<double>& weights) const;

  SpectrumSettings settings_;
  Shells shells_;
  std::vector<std::int64_t> filled_;  ///< The shell of each bin.
  Bins bins_;
  std::vector<double> prefactors_;
  int radial_exponent_ = 0;
};

}  // namespace templat::detail
