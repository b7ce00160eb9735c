#pragma once

#include <map>
#include <set>

#include "templat/cosmology/matter.hpp"

namespace templat::detail {

/// Watches for physics that the lattice, or our equations, leave out. Each function returns new warnings, and each
/// kind is reported once.
class ResolutionWatch {
 public:
  explicit ResolutionWatch(const Matter& matter) : matter_(matter), universe_(matter.universe) {}

  std::vector<std::string> of_averages(const Measured& now);
  std::vector<std::string> of_spectra(const Measured& now, const std::vector<SpectrumSet>& sets);

 private:
  /// Parts of a field's gradient or magnetic energy, from the bins that stand out above the vacuum.
  struct Power {
    double total = 0;
    double near_cutoff = 0;
    double longest = 0;  ///< In the longest modes of the box.
  };

  [[nodiscard]] Power power_of(const SpectrumSet& set, const Spectrum& spectrum, double a) const;
  /// a H
  [[nodiscard]] double horizon_of(const Measured& now) const;
  void watch_inflation(const Measured& now);
  void note_frozen_modes(const Measured& now, const std::vector<SpectrumSet>& sets);

  const Matter& matter_;
  const Universe& universe_;
  Advice advice_;
  std::map<std::string, double> first_longest_;  ///< Of each spectrum, times a^2.
  double least_horizon_k_ = HUGE_VAL;            ///< The a H at which the present acceleration began, and the a then.
  double a_at_least_horizon_ = HUGE_VAL;
  std::optional<double> greatest_horizon_k_;
  std::map<std::string, std::vector<double>>
      frozen_;  ///< Of each field, its spectrum outside the horizon when that last grew.
};

}  // namespace templat::detail
