#pragma once

#include <array>

#include "templat/cosmology/state.hpp"
#include "templat/cosmology/stepping/dynamics.hpp"
#include "templat/lattice/row_pipeline.hpp"
#include "templat/parallel/lanes.hpp"

namespace templat::detail {

/// field += weight * momentum, for each of two drifts in turn. Every kernel that drifts uses this, and so gets the same
/// bits.
template <typename T>
struct SiteDrift {
  T first;
  T second;

  SiteDrift() = default;
  explicit SiteDrift(const std::array<double, 2>& weights)
      : first(static_cast<T>(weights[0])), second(static_cast<T>(weights[1])) {}

  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION V operator()(V field, V momentum) const {
    return add_scaled(second, momentum, add_scaled(first, momentum, field));
  }
};

/// The weights of the drifts, for fields that change at the rate velocity(a) times their momenta.
template <typename Velocity>
std::array<double, 2> drift_weights(const Drifts& drifts, const Velocity& velocity) {
  return {drifts[0].duration * velocity(drifts[0].a), drifts[1].duration * velocity(drifts[1].a)};
}

/// The fields of the group that have a velocity, and whose drift is not split.
std::vector<ArrayGroup::Drifting> whole_drifts_of(const ArrayGroup& group);

/// Moves those fields, and fills the ends of their rows.
void drift_group(const State& state, const ArrayGroup& group, const Drifts& drifts);
/// The same as a stage of a CPU's pipeline.
RowStage drift_stage(const State& state, const ArrayGroup& group, const Drifts& drifts);
/// The same for some sites, into the second copy of the fields.
void drift_into_copy(const State& state, const ArrayGroup& group, const Drifts& drifts, const Box<3>& sites);

}  // namespace templat::detail
