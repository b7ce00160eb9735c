#pragma once

#include "templat/cosmology/stepping/pass.hpp"
#include "templat/lattice/site.hpp"

namespace templat::detail {

/// The three parts of a kick. Each is rounded by itself, so that a kick that pauses has the same bits.
template <typename T>
struct KickDurations {
  T to_level;  ///< It takes the momenta to the time of the fields.
  /// From there, to where the sums are taken, and to where the momenta are stored.
  T to_sums;
  T to_store;

  explicit KickDurations(const Pass& pass)
      : to_level(static_cast<T>(pass.kick.to_level())),
        to_sums(static_cast<T>(pass.kick.past_level)),
        to_store(static_cast<T>(pass.pauses ? 0 : pass.kick.lead())) {}
};

/// Applies forces to the momenta, or in a Runge-Kutta stage to their registers. With `Completes`, it can also do the
/// rest of that stage, but for storing the fields.
template <typename T, bool Completes = false, bool Streams = Completes>
class MomentumStep {
  using Set = ArraySet<T, Streams>;
  using V = Lanes<T>;

 public:
  template <int Count>
  struct Kicked {
    Array<V, Count> level;          ///< The momenta at the time of the fields.
    Array<V, Count> summed;         ///< Those for the sums.
    Array<V, Count> field_changes;  ///< If it completes a stage, the new registers of the fields.
  };

  template <int Count>
  struct Registers {
    Array<V, Count> of_momenta;
    Array<V, Count> of_fields;
  };

  Set momenta;
  Set new_fields;
  T advance = 0;  ///< Of the stage.
  bool completes;

  explicit MomentumStep(const KernelPass& pass)
      : momenta(Set::of(pass.group.momenta)),
        new_fields(Set::of(pass.group.spare_fields)),
        completes(pass.copies && pass.stage != nullptr),
        new_momenta_(pass.copies && !pass.group.spare_momenta.empty() ? Set::of(pass.group.spare_momenta) : momenta),
        changes_(pass.state.is_diffusing ? momenta : Set::of(pass.group.momentum_changes)),
        field_changes_(Set::of(pass.group.field_changes)),
        durations_(pass),
        in_stage_(pass.stage != nullptr),
        moves_(!pass.only_sums) {
    if (!in_stage_) return;
    advance = static_cast<T>(pass.stage->advance);
    keep_ = static_cast<T>(pass.stage->keep);
    dt_ = static_cast<T>(pass.stage->dt);
    is_last_ = pass.stage->last;
  }

  template <int Count>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Array<V, Count> load(int first, const Site& site) const {
    return momenta.template values<Count>(first, site.offset);
  }

  /// They are 0 unless a stage keeps a part of them.
  template <int Count>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Registers<Count> load_registers(int first, const Site& site) const {
    Registers<Count> registers{};
    if (keep_ == 0) return registers;
    registers.of_momenta = changes_.template values<Count>(first, site.offset);
    if (Completes && completes) registers.of_fields = field_changes_.template values<Count>(first, site.offset);
    return registers;
  }

  /// Outside a stage, for the arrays from `first` on, whose momenta were `before`.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION Kicked<Count> kick(int first, const Site& site, const Array<V, Count>& before,
                                                 const Array<V, Count>& forces) const {
    Kicked<Count> kicked{};
    Array<V, Count> stored;
    TEMPLAT_UNROLL
    for (int c = 0; c < Count; ++c) {
      kicked.level[c] = add_scaled(durations_.to_level, forces[c], before[c]);
      kicked.summed[c] = add_scaled(durations_.to_sums, forces[c], kicked.level[c]);
      stored[c] = add_scaled(durations_.to_store, forces[c], kicked.level[c]);
    }
    if (moves_) new_momenta_.store(first, site, stored);
    return kicked;
  }

  /// The same, or in a stage its update, where the fields' registers gain `weights` times the momenta, or times
  /// any `velocities`. Everything is loaded before anything is stored, so that a GPU waits only once.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION Kicked<Count> operator()(int first, const Site& site, const Array<V, Count>& before,
                                                       const Array<V, Count>& forces,
                                                       const Array<T, Count>& weights = {},
                                                       const Registers<Count>* loaded = nullptr,
                                                       const Array<V, Count>* velocities = nullptr) const {
    if (!in_stage_) return kick(first, site, before, forces);
    Kicked<Count> kicked{before, before};
    Array<V, Count> stored;
    const bool is_whole = Completes && completes;
    const Registers<Count> registers = loaded != nullptr ? *loaded : load_registers<Count>(first, site);
    Array<V, Count> changes;
    TEMPLAT_UNROLL
    for (int c = 0; c < Count; ++c) {
      changes[c] = add_scaled(dt_, forces[c], keep_ * registers.of_momenta[c]);
      kicked.field_changes[c] =
          add_scaled(weights[c], (velocities != nullptr ? *velocities : before)[c], keep_ * registers.of_fields[c]);
      stored[c] = add_scaled(advance, changes[c], before[c]);
    }
    if (!is_whole || !is_last_) changes_.store(first, site, changes);
    if (is_whole && !is_last_) field_changes_.store(first, site, kicked.field_changes);
    if (is_whole) new_momenta_.store(first, site, stored);
    return kicked;
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_registers(int begin, int end, std::int64_t offset) const {
    if (keep_ != 0) changes_.prefetch(begin, end, offset);
    if (keep_ != 0 && Completes && completes) field_changes_.prefetch(begin, end, offset);
  }

 private:
  Set new_momenta_;
  Set changes_;
  Set field_changes_;
  KickDurations<T> durations_;
  T keep_ = 0;
  T dt_ = 0;
  bool in_stage_;
  bool moves_;
  bool is_last_ = false;
};

}  // namespace templat::detail
