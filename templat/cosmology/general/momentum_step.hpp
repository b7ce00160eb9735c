#pragma once

#include "templat/cosmology/general/fields.hpp"

namespace templat::detail {

/// Applies forces to the momenta, or in a Runge-Kutta stage to their registers.
template <typename T>
struct MomentumStep {
  using V = Lanes<T>;

  ArraySet<T> momenta;
  ArraySet<T> target;
  bool in_stage;
  T keep;
  T to_level;
  T to_sums;
  T to_store;

  explicit MomentumStep(const Pass& pass)
      : momenta(ArraySet<T>::of(pass.fields.momenta())),
        target(ArraySet<T>::of(pass.stage != nullptr ? pass.fields.stage_arrays().momentum_changes
                               : pass.fused          ? pass.fields.spare_momenta()
                                                     : pass.fields.momenta())),
        in_stage(pass.stage != nullptr),
        keep(static_cast<T>(in_stage ? pass.stage->keep : 0)),
        to_level(static_cast<T>(in_stage ? pass.stage->dt : pass.durations[0])),
        to_sums(static_cast<T>(pass.durations[1])),
        to_store(static_cast<T>(pass.durations[2])) {}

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
