#pragma once

#include "templat/cosmology/sector.hpp"

namespace templat::detail {

/// What the averages of one moment have given, for those who watch over a run.
struct Measured {
  Moment moment;
  double a_dot = 0;
  double energy = 0;
  Averages averages;

  /// The sum of the magnitudes of the energy's terms. It exceeds the energy where they cancel.
  [[nodiscard]] double size() const {
    double sum = 0;
    for (const auto* terms : {&averages.energies, &averages.potential_terms})
      for (const Quantity& term : *terms) sum += std::abs(term.value);
    return std::max(sum, std::abs(energy));
  }
  /// Whether so little is left of the terms that nothing should be divided by the energy.
  [[nodiscard]] bool is_cancelled(double an_energy) const { return std::abs(an_energy) < 0.1 * size(); }
};

}  // namespace templat::detail
