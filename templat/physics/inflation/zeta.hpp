#pragma once

// The curvature perturbation zeta at every site, and its statistics. Everything here is collective.

#include "templat/cosmology/measure/workbench.hpp"

namespace templat::detail {

/// An array of zeta, which is NaN at the sites that are trapped or early.
class Zeta {
 public:
  /// Turns the e-folds that SeparateUniverses has left in the array into zeta.
  Zeta(Workbench& bench, SharedStorage efolds);

  [[nodiscard]] const Block& sites() const { return array_->owned(); }
  /// Leaves its modes in the transform, with 0 for a site that has none.
  void transform() const;
  [[nodiscard]] Row moments() const;
  /// A density of unit integral, between the extremes.
  [[nodiscard]] ResultTable probability(int bins) const;
  /// `work` is three arrays.
  [[nodiscard]] ResultTable bispectra(const Storages& work) const;

  double mean_efolds;
  double trapped_share;
  double early_share;

 private:
  Workbench& bench_;
  SharedStorage array_;
  double arrived_;  ///< The number of sites that have a zeta.
  Extremes<3> extremes_;
};

}  // namespace templat::detail
