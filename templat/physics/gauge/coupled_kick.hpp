#pragma once

// How a GPU takes the split drift and the kick of a model with kinetic functions or masses in one pass. It stages the
// whole state with the couplings, drifts that in scratch memory, and hands it to the kick of gauge_kick.hpp.

#include "templat/physics/gauge/gauge_kick.hpp"
#include "templat/physics/gauge/split_drift.hpp"

namespace templat::detail {

/// What is staged of a site: its fields and momenta, the couplings with their slopes, and then each f as it is halfway
/// through a drift.
template <typename Model, typename T, bool Refines>
class CoupledKick {
  using V = Lanes<T>;
  using Couplings = SiteCouplings<Model, T>;
  static constexpr int arrays = content_of<Model>().field_arrays();
  static constexpr int functions = content_of<Model>().with_function.count;
  static constexpr int first_coupling = 2 * arrays;
  static constexpr int first_halfway = first_coupling + Couplings::count;

 public:
  static constexpr int sums = matter_sums;
  static constexpr bool refines = Refines;
  static constexpr bool is_light = first_halfway + functions <= 13;
  static constexpr Staging staging{.most_lanes = 384,
                                   .resident_teams = 1,
                                   .sites_per_lane = 1,
                                   .loads_early = true,
                                   .stages_early = is_light && !Refines};

  /// A pass that drifts has only one drift. It `Refines` if that needs the neighbours' f.
  CoupledKick(const Model& model, const GaugeFields& fields, const KernelPass& pass)
      : kick_(model, fields, pass),
        split_drift_(fields, pass.drifts[pass.drifts[0].duration != 0 ? 0 : 1]),
        state_(fields),
        new_fields_(ArraySet<T, true>::of(pass.group.spare_fields)),
        check_(pass.state.positivity.check()),
        drifts_(pass.drifts_itself) {}

  struct Loaded {
    Array<V, arrays> fields;
    Array<V, arrays> momenta;
  };

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int radius() { return 1; }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int staged_values() { return first_halfway + (Refines ? functions : 0); }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Loaded load(std::int64_t offset, bool /*is_own*/) const {
    return {state_.fields.template values<arrays>(0, offset), state_.momenta.template values<arrays>(0, offset)};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_loads(std::int64_t offset) const { kick_.prefetch_loads(offset); }

  KOKKOS_FORCEINLINE_FUNCTION void stage(const Loaded& loaded, std::int64_t offset, bool is_own, T* values) const {
    const GaugeState<T> own = staged_state({values, 1}, first_coupling);
    const Site here{.count = 1};
    const bool drifts = Refines || (functions == 0 && drifts_);
    own.fields.store(0, here, drifts ? kick_.drifted({loaded.fields, loaded.momenta}) : loaded.fields);
    own.momenta.store(0, here, loaded.momenta);
    if (drifts) {
      split_drift_.move_scalars(own, here);
      const Couplings halfway = couplings_at(own, here, offset, is_own);
      if constexpr (Refines) {
        own.derived.store(0, here, halfway.all);
        TEMPLAT_UNROLL
        for (int c = 0; c != functions; ++c) own.fields.store(first_halfway + c, here, halfway.value(c));
        return;
      } else if constexpr (functions == 0) {
        split_drift_.finish(own, here, halfway);
      }
    }
    settle(own, here, offset, is_own, drifts);
  }

  KOKKOS_FORCEINLINE_FUNCTION void refine(std::int64_t offset, bool is_own, const Staged<T>& staged) const {
    const Site here = staged.site();
    split_drift_.finish(staged_state(staged.values(), first_halfway), here, staged_couplings(staged));
    settle(staged_state(staged.values(), first_coupling), here, offset, is_own, true);
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> operator()(const Site& site, const Staged<T>& staged) const {
    const GaugeState<T> near = staged_state(staged.values(), first_coupling);
    const Site here = staged.site();
    return kick_.kick_with_own_turns(site, near, here, near.momenta.template values<arrays>(0, here.offset),
                                     staged_couplings(staged));
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION GaugeState<T> staged_state(const ArraySet<T>& values, int derived) const {
    GaugeState<T> staged = state_;
    staged.fields = values;
    staged.momenta = {values.first + arrays, 1};
    staged.derived = {values.first + derived, 1};
    return staged;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Couplings staged_couplings(const Staged<T>& staged) {
    return {staged.values().template values<Couplings::count>(first_coupling, staged.at(0, 0))};
  }

  /// `offset` is that of the site in the arrays. A site of the rim is checked by the team that owns it.
  KOKKOS_FORCEINLINE_FUNCTION Couplings couplings_at(const GaugeState<T>& staged, const Site& here, std::int64_t offset,
                                                     bool is_own) const {
    return Couplings::at(kick_.model(), staged.fields, here.offset)
        .checked(check_, {.offset = offset, .count = is_own ? 1 : 0});
  }

  /// Once the fields of a site are final.
  KOKKOS_FORCEINLINE_FUNCTION void settle(const GaugeState<T>& staged, const Site& here, std::int64_t offset,
                                          bool is_own, bool has_drifted) const {
    if (has_drifted && is_own)
      new_fields_.store(0, {.offset = offset, .count = 1}, staged.fields.template values<arrays>(0, here.offset));
    staged.derived.store(0, here, couplings_at(staged, here, offset, is_own).all);
  }

  GaugeKick<Model, T, Refines ? GaugeLaunch::drifted : GaugeLaunch::staged> kick_;
  SplitDrift<Model, T> split_drift_;
  GaugeState<T> state_;
  ArraySet<T, true> new_fields_;
  PositivityCheck check_;
  bool drifts_;
};

/// The kick of any model with charged scalars or gauge fields.
template <typename T, bool Marches, typename Model>
KickKernel gauge_kick(const Model& model, const GaugeFields& fields, const KernelPass& pass) {
  constexpr const char* label = "general.kick";
  constexpr GaugeContent content = content_of<Model>();
  if constexpr (!Marches || !is_worth_staging(content)) {
    return at_sites<T>(label, pass, GaugeKick<Model, T, GaugeLaunch::at_sites>(model, fields, pass));
  } else if constexpr (content.couplings() > 0) {
    if constexpr (content.with_function.count > 0)
      if (pass.drifts_itself) return with_staging<T>(label, pass, CoupledKick<Model, T, true>(model, fields, pass));
    return with_staging<T>(label, pass, CoupledKick<Model, T, false>(model, fields, pass));
  } else {
    if constexpr (content.su2_fields > 0 && content.axions == 0)
      if (pass.stage == nullptr && !pass.stress_at)
        return with_staging<T>(label, pass, GaugeKick<Model, T, GaugeLaunch::lean>(model, fields, pass));
    return with_staging<T>(label, pass, GaugeKick<Model, T, GaugeLaunch::staged>(model, fields, pass));
  }
}

}  // namespace templat::detail
