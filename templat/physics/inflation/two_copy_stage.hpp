#pragma once

// A low-storage Runge-Kutta stage for a field and its momentum that takes one pass, although it reads neighbours.

#include "templat/cosmology/state.hpp"
#include "templat/cosmology/stepping/dynamics.hpp"
#include "templat/lattice/site.hpp"

namespace templat::detail {

/// The register of a field is its last change, over that stage's `advance`. So the array of the register holds the
/// field as it was a stage earlier instead, and the new field is written over that. A kernel thus leaves the present
/// field as it is for its neighbours, and needs no further copy.
class TwoCopyStage {
  using V = Lanes<double>;

 public:
  /// What a site reads beside its field.
  struct Old {
    V momentum;
    V change;
    V earlier_field;
  };

  /// The fields change at `rate` times their momenta.
  TwoCopyStage(const ArrayGroup& group, const Stage& stage, double rate)
      : fields(ArraySet<double>::of(group.fields)),
        momenta(ArraySet<double, true>::of(group.momenta)),
        other_fields_(ArraySet<double>::of(group.field_changes)),
        changes_(ArraySet<double, true>::of(group.momentum_changes)),
        keep_(stage.keep),
        dt_(stage.dt),
        advance_(stage.advance),
        of_last_move_(stage.keep == 0 ? 0 : stage.advance * stage.keep / stage.earlier_advance),
        of_momentum_(stage.advance * stage.dt * rate),
        is_last_(stage.last) {}

  /// After the kernel, makes the new fields the group's.
  static void finish(ArrayGroup& group, Ghosts of_momenta = Ghosts::none) {
    mark_changed(group.field_changes, Ghosts::row_ends);
    swap_contents(group.fields, group.field_changes);
    mark_changed(group.momenta, of_momenta);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Old load(int array, const Site& site) const {
    Old old{momenta(array, site.offset), V{}, V{}};
    if (keep_ == 0) return old;
    old.change = changes_(array, site.offset);
    old.earlier_field = other_fields_(array, site.offset);
    return old;
  }

  /// Returns the new momentum, whose rate of change is `force`.
  KOKKOS_FORCEINLINE_FUNCTION V store(int array, const Site& site, V field, const Old& old, V force) const {
    const V change = add_scaled(dt_, force, keep_ * old.change);
    const V momentum = add_scaled(advance_, change, old.momentum);
    other_fields_.store(array, site,
                        field + add_scaled(of_momentum_, old.momentum, of_last_move_ * (field - old.earlier_field)));
    momenta.store(array, site, momentum);
    if (!is_last_) changes_.store(array, site, change);
    return momentum;
  }

  /// `ahead` leads from a site to the farthest plane of its stencil.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(int count, std::int64_t offset, std::int64_t ahead) const {
    fields.prefetch(0, count, offset + ahead);
    momenta.prefetch(0, count, offset);
    if (keep_ == 0) return;
    other_fields_.prefetch(0, count, offset);
    changes_.prefetch(0, count, offset);
  }

  void wrap_row(int count, std::int64_t offset, std::int64_t length) const {
    other_fields_.wrap_row(0, count, offset, length);
  }

  ArraySet<double> fields;
  ArraySet<double, true> momenta;

 private:
  ArraySet<double> other_fields_;
  ArraySet<double, true> changes_;
  double keep_;
  double dt_;
  double advance_;
  double of_last_move_;
  double of_momentum_;
  bool is_last_;
};

}  // namespace templat::detail
