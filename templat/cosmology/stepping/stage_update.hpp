#pragma once

// The second half of a Runge-Kutta stage, for fields that change at a rate in proportion to their momenta.

#include "templat/cosmology/state.hpp"
#include "templat/cosmology/stepping/dynamics.hpp"
#include "templat/lattice/site_sweep.hpp"

namespace templat::detail {

template <typename T>
struct StageUpdate {
  using V = Lanes<T>;

  ArraySet<T> fields;
  ArraySet<T> momenta;
  ArraySet<T> field_changes;
  ArraySet<T> momentum_changes;
  T keep;
  T weight;
  T advance;
  bool last;

  StageUpdate() = default;
  /// The fields change at `rate` times their momenta.
  StageUpdate(const ArrayGroup& arrays, const Stage& stage, double rate)
      : fields(ArraySet<T>::of(arrays.fields)),
        momenta(ArraySet<T>::of(arrays.momenta)),
        field_changes(ArraySet<T>::of(arrays.field_changes)),
        momentum_changes(ArraySet<T>::of(arrays.momentum_changes)),
        keep(static_cast<T>(stage.keep)),
        weight(static_cast<T>(stage.dt * rate)),
        advance(static_cast<T>(stage.advance)),
        last(stage.last) {}

  /// The new value of a field's register. The first stage does not read it.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V field_change(int array, const Site& site, V momentum) const {
    return add_scaled(weight, momentum, keep == 0 ? V{} : keep * field_changes(array, site.offset));
  }

  /// All but the field itself. The last stage does not write the register.
  KOKKOS_FORCEINLINE_FUNCTION void store(int array, const Site& site, V momentum, V of_field, V of_momentum) const {
    if (!last) field_changes.store(array, site, of_field);
    momenta.store(array, site, add_scaled(advance, of_momentum, momentum));
  }

  /// The whole update of a field that changes at its rate times `velocity`.
  KOKKOS_FORCEINLINE_FUNCTION void take(int array, const Site& site, V velocity) const {
    const V field = fields(array, site.offset);
    const V of_field = field_change(array, site, velocity);
    store(array, site, momenta(array, site.offset), of_field, momentum_changes(array, site.offset));
    fields.store(array, site, add_scaled(advance, of_field, field));
  }

  /// All but the fields.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(int begin, int end, std::int64_t offset) const {
    momenta.prefetch(begin, end, offset);
    if (keep != 0) field_changes.prefetch(begin, end, offset);
    momentum_changes.prefetch(begin, end, offset);
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_all(int begin, int end, std::int64_t offset) const {
    prefetch(begin, end, offset);
    fields.prefetch(begin, end, offset);
  }
  void wrap_rows(int begin, int end, std::int64_t offset, std::int64_t length) const {
    fields.wrap_row(begin, end, offset, length);
    momenta.wrap_row(begin, end, offset, length);
  }
};

/// Moves the arrays from `begin` to before `end`, whose momenta's registers are new, and fills the ends of their rows.
void update_arrays(TuningContext& tuning, const ArrayGroup& arrays, int begin, int end, const Stage& stage,
                   double rate);
/// The same for all of a group's fields that have a velocity, as a stage of a CPU's pipeline.
RowStage update_stage(const State& state, const ArrayGroup& group, const Stage& stage);

}  // namespace templat::detail
