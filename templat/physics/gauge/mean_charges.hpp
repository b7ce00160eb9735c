#pragma once

// The mean charges of the scalars, and the uniform gauge rotation that changes them.

#include "templat/physics/gauge/gauge_fields.hpp"

namespace templat::detail {

/// The mean of the product of two arrays of the run's precision. Collective.
double mean_product(const State& state, const SharedStorage& one, const SharedStorage& other);

/// For each generator: the U(1) fields, and then the colours of SU(2) if they are asked for. A generator turns the real
/// parts of the charged fields by an antisymmetric matrix R, and its charge is J = -2 beta (R psi) . pi.
class MeanCharges {
 public:
  /// A start may give a massive field any mean charge. Later that must cancel the mean momentum of its theta.
  enum class Of { massless_u1_fields, those_and_colours, all_u1_fields };

  /// Collective, as is `turn_to_backgrounds`.
  MeanCharges(const GaugeFields& fields, Of which);

  [[nodiscard]] int count() const { return static_cast<int>(means_.size()); }
  [[nodiscard]] double mean(int generator) const { return means_[generator]; }
  /// How far rounding may have moved that.
  [[nodiscard]] double rounding(int generator) const { return roundings_[generator]; }

  /// Adds multiples of R psi to the momenta, so that each U(1) charge has the mean of its background, and the others 0.
  void turn_to_backgrounds() const;

 private:
  using Matrix = std::vector<std::vector<double>>;

  /// R for charged field `k`.
  [[nodiscard]] Matrix rotation(int generator, int k) const;

  const GaugeFields& fields_;
  Of which_;
  std::vector<double> means_;
  std::vector<double> roundings_;
  /// By how much a turn with one generator lowers the mean charge of another. For an unbroken combination of them, only
  /// the small fluctuations respond.
  std::vector<std::vector<long double>> responses_;
};

}  // namespace templat::detail
