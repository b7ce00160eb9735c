#pragma once

// How the SU(2) links U move with their momenta p: U' = i a^(alpha - 1) g dx p U. With a kinetic function f
// they take p / f, and their drift is part of split_drift.hpp.

#include "templat/cosmology/stepping/drift.hpp"
#include "templat/physics/gauge/gauge_fields.hpp"

namespace templat::detail {

inline double link_rate(const GaugeFields& fields, double a) {
  const Universe& universe = fields.universe();
  return std::pow(a, universe.units.alpha - 1) * fields.su2_coupling * universe.geometry.dx;
}

/// exp(weight * generator) * link
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION Su2<V> turned(const Su2<V>& link, ElementOf<V> weight, const Su2<V>& generator) {
  return renormalised(exponential(in_all_lanes<V>(weight) * generator) * link);
}

/// For each of two drifts in turn. Every kernel that drifts a link uses this, and so gets the same bits.
template <typename T>
class LinkDrift {
 public:
  LinkDrift() = default;
  LinkDrift(const GaugeFields& fields, const Drifts& drifts)
      : weights_(drift_weights(drifts, [&](double a) { return link_rate(fields, a); })) {}

  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION Su2<V> operator()(Su2<V> link, const Su2<V>& momentum) const {
    if (weights_.first != 0) link = turned(link, weights_.first, momentum);
    if (weights_.second != 0) link = turned(link, weights_.second, momentum);
    return link;
  }

 private:
  SiteDrift<T> weights_;
};

/// In place.
void drift_links(const GaugeFields& fields, const Drifts& drifts);
/// For some sites, into the second copy of the fields.
void drift_links_into_copy(const GaugeFields& fields, const Drifts& drifts, const Box<3>& sites);
/// With the registers of a Runge-Kutta stage, which also moves p.
void update_links(const GaugeFields& fields, const Stage& stage);
/// The drift or the update of a fused pass, for a CPU's pipeline.
std::vector<RowStage> link_stages(const GaugeFields& fields, const Pass& pass);

}  // namespace templat::detail
