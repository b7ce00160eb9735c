#pragma once

#include "templat/cosmology/stepping/pass.hpp"
#include "templat/lattice/site_sweep.hpp"

namespace templat::detail {

/// Applies forces to the momenta, or in a Runge-Kutta stage to their registers.
template <typename T>
struct MomentumStep {
  using V = Lanes<T>;

  ArraySet<T> momenta;
  ArraySet<T> target;
  bool in_stage;
  T keep;
  T to_level;  ///< The duration that takes the momenta to the time of the fields.
  /// From there, the durations to where the sums are taken, and to where the momenta are stored.
  T to_sums;
  T to_store;

  MomentumStep(const Pass& pass, const State& state, const ArrayGroup& group)
      : momenta(ArraySet<T>::of(group.momenta)),
        target(ArraySet<T>::of(pass.stage != nullptr && !state.is_diffusing ? group.momentum_changes
                               : pass.stage == nullptr && pass.fused        ? group.spare_momenta
                                                                            : group.momenta)),
        in_stage(pass.stage != nullptr),
        keep(static_cast<T>(in_stage ? pass.stage->keep : 0)),
        to_level(static_cast<T>(in_stage ? pass.stage->dt : pass.kick.to_level())),
        to_sums(static_cast<T>(pass.kick.past_level)),
        to_store(static_cast<T>(pass.pauses ? 0 : pass.kick.lead())) {}

  /// The new value of a register. The first stage does not read it.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V change(int array, const Site& site, V force) const {
    return add_scaled(to_level, force, keep == 0 ? V{} : keep * target(array, site.offset));
  }

  /// For the arrays from `first` on. Returns the momenta for the sums. All are loaded before any is stored, so that a
  /// GPU waits only once.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION Array<V, Count> operator()(int first, const Site& site,
                                                         const Array<V, Count>& forces) const {
    Array<V, Count> summed;
    Array<V, Count> stored;
    TEMPLAT_UNROLL
    for (int c = 0; c < Count; ++c) summed[c] = momenta(first + c, site.offset);
    if (in_stage) {
      TEMPLAT_UNROLL
      for (int c = 0; c < Count; ++c) stored[c] = change(first + c, site, forces[c]);
    } else {
      TEMPLAT_UNROLL
      for (int c = 0; c < Count; ++c) {
        const V level = add_scaled(to_level, forces[c], summed[c]);
        stored[c] = add_scaled(to_store, forces[c], level);
        summed[c] = add_scaled(to_sums, forces[c], level);
      }
    }
    TEMPLAT_UNROLL
    for (int c = 0; c < Count; ++c) target.store(first + c, site, stored[c]);
    return summed;
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(int begin, int end, std::int64_t offset) const {
    momenta.prefetch(begin, end, offset);
    if (keep != 0) target.prefetch(begin, end, offset);
  }
};

}  // namespace templat::detail
