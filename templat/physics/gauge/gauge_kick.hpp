#pragma once

// The one kernel of a model with charged scalars or gauge fields: it kicks all momenta, takes the sums, and may leave
// the stress. On a CPU it is a stage of the pipeline, and carries each link's phases on to the next site. On a GPU it
// stages the fields, drifts them as it does so, and can finish a Runge-Kutta stage.

#include "templat/cosmology/stepping/drift.hpp"
#include "templat/cosmology/stepping/kick_kernels.hpp"
#include "templat/physics/gauge/gauge_forces.hpp"
#include "templat/physics/gauge/links.hpp"

namespace templat::detail {

enum class GaugeLaunch {
  at_sites,
  staged,
  drifted,  ///< Staged, and never in a Runge-Kutta stage.
  /// Staged, but without stress or Runge-Kutta stages. That leaves an SU(2) kernel the registers for more lanes.
  lean
};

template <typename Model, typename T, GaugeLaunch Launch>
class GaugeKick {
  static constexpr bool is_staged = Launch != GaugeLaunch::at_sites;
  static constexpr bool is_lean = Launch == GaugeLaunch::lean;
  using V = Lanes<T>;
  using Forces = GaugeForces<Model, T, is_lean>;
  using Turns = typename Forces::Turns;
  using Couplings = typename Forces::Couplings;
  static constexpr bool takes_stages = !is_lean && Launch != GaugeLaunch::drifted;
  static constexpr int linear = Forces::linear;
  static constexpr int field_arrays = content_of<Model>().field_arrays();
  static constexpr int momentum_arrays = linear + Forces::link_momenta;
  using Momenta = Array<V, linear>;  ///< Of all but the SU(2) links.
  static constexpr bool has_axion = content_of<Model>().axions > 0;
  /// A light model has registers and scratch memory to spare. A heavy one works out its U(1) phases at both ends of a
  /// link.
  static constexpr bool is_light = field_arrays <= 6;
  // After the fields come the momenta and the turns, if they are staged.
  static constexpr bool stages_momenta = has_axion || is_light;
  static constexpr int first_turn = field_arrays + (stages_momenta ? linear : 0);
  static constexpr bool stages_turns = first_turn + 3 * Forces::carried <= 20;

 public:
  static constexpr int sums = matter_sums;
  static constexpr int carried = Forces::carried;
  /// A register that spills costs a trip to the device's memory, because the loads of the planes fill the cache.
  static constexpr bool fits_many_lanes = is_light || (is_lean && field_arrays <= 22);
  static constexpr Staging staging{.most_lanes = fits_many_lanes ? 384 : 256,
                                   .resident_teams = 1,
                                   .sites_per_lane = fits_many_lanes ? 1 : 2,
                                   .loads_early = is_light,
                                   .stages_early = is_light};

  GaugeKick(const Model& model, const GaugeFields& fields, const KernelPass& pass)
      : forces_(model, fields, pass),
        state_(fields),
        step_(pass),
        stress_(pass.stress_at ? ArraySet<T, is_staged>::of(*pass.state.stress) : ArraySet<T, is_staged>()),
        drifts_(pass.drifts_itself),
        in_stage_(pass.stage != nullptr) {
    state_.fields = ArraySet<T>::of(pass.source);
    const double stage_dt = pass.stage == nullptr ? 0 : pass.stage->dt;
    // The arrays with a coupling in their velocities are not among those of the group that drift.
    for (int c = fields.content.u1_array(0); c < linear; ++c)
      stage_weights_[c] =
          static_cast<T>(stage_dt * std::pow(pass.kick.a, fields.universe().units.alpha -
                                                              (c < fields.content.theta_array(0) ? 1 : 3)));
    for (const ArrayGroup::Drifting& part : pass.group.drifting)
      for (int c = part.begin; c < part.end; ++c) {
        drift_[c] = SiteDrift<T>(drift_weights(pass.drifts, part.velocity));
        stage_weights_[c] = static_cast<T>(stage_dt * part.velocity(pass.kick.a));
      }
    link_drift_ = LinkDrift<T>(fields, pass.drifts);
    link_stage_weight_ = static_cast<T>(stage_dt * link_rate(fields, pass.kick.a));
  }

  // As a kernel of site_sweep.hpp.

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Turns carry(std::int64_t offset) const {
    return forces_.turns([&](int array, int /*axis*/) { return state_.fields(array, offset); });
  }
  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> operator()(const Site& site, const Turns& ahead,
                                                        const Turns& behind) const {
    return kick(site, state_, site, ahead, behind, step_.template load<linear>(0, site), couplings_at(site));
  }
  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> operator()(const Site& site) const {
    return kick_with_own_turns(site, state_, site, step_.template load<linear>(0, site), couplings_at(site));
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    state_.fields.prefetch(0, field_arrays, offset + plane);
    step_.momenta.prefetch(0, momentum_arrays, has_axion ? offset + plane : offset);
    step_.prefetch_registers(0, momentum_arrays, offset);
    state_.derived.prefetch(0, content_of<Model>().couplings(), offset + plane);
    if (forces_.wants_stress()) stress_.prefetch(0, tensor_parts, offset);
  }

  // As a kernel of staged_sweep.hpp.

  struct Loaded {
    Array<V, field_arrays> fields;
    Array<V, momentum_arrays> momenta;
  };

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int radius() { return 1; }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int staged_values() {
    return first_turn + (stages_turns ? 3 * carried : 0);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Loaded load(std::int64_t offset, bool is_own) const {
    Loaded loaded{state_.fields.template values<field_arrays>(0, offset)};
    if (drifts_ || (is_own && stages_momenta) || has_axion)
      loaded.momenta = step_.momenta.template values<momentum_arrays>(0, offset);
    return loaded;
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_loads(std::int64_t offset) const {
    state_.fields.prefetch(0, field_arrays, offset);
    step_.momenta.prefetch(0, momentum_arrays, offset);
  }

  KOKKOS_FORCEINLINE_FUNCTION void stage(const Loaded& loaded, std::int64_t offset, bool is_own, T* values) const {
    const bool drifts = !has_axion && drifts_;
    const Array<V, field_arrays> fields = drifts ? drifted(loaded) : loaded.fields;
    TEMPLAT_UNROLL
    for (int c = 0; c < first_turn; ++c)
      values[c] = first_lane_of(c < field_arrays ? fields[c] : loaded.momenta[larger(c - field_arrays, 0)]);
    if (drifts && is_own) step_.new_fields.store(0, {.offset = offset, .count = 1}, fields);
    if constexpr (stages_turns) {
      const Turns turns = forces_.turns([&](int array, int /*axis*/) { return fields[array]; });
      TEMPLAT_UNROLL
      for (int n = 0; n != 3 * carried; ++n) values[first_turn + n] = first_lane_of(turns[n % 3][n / 3]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> operator()(const Site& site, const Staged<T>& staged) const {
    const Momenta momenta = stages_momenta ? staged.values(field_arrays).template values<linear>(0, staged.at(0, 0))
                                           : step_.template load<linear>(0, site);
    GaugeState<T> near = state_;
    near.fields = staged.values();
    near.momenta = staged.values(field_arrays);
    const Site here = staged.site();
    if constexpr (stages_turns) {
      Turns ahead;
      Turns behind;
      TEMPLAT_UNROLL
      for (int n = 0; n != 3 * carried; ++n) {
        ahead[n % 3][n / 3] = near.fields(first_turn + n, here.offset);
        behind[n % 3][n / 3] = near.fields(first_turn + n, here.offset + here.down[n % 3]);
      }
      return kick(site, near, here, ahead, behind, momenta, {});
    } else {
      return kick_with_own_turns(site, near, here, momenta, {});
    }
  }

  // For coupled_kick.hpp, which stages a model with couplings in its own way.

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const Model& model() const { return forces_.model(); }

  /// But for the fields whose drift is split.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Array<V, field_arrays> drifted(const Loaded& loaded) const {
    Array<V, field_arrays> fields;
    TEMPLAT_UNROLL
    for (int c = 0; c < linear; ++c)
      fields[c] = content_of<Model>().is_split(c) ? loaded.fields[c] : drift_[c](loaded.fields[c], loaded.momenta[c]);
    TEMPLAT_UNROLL
    for (int axis = 0; axis != Forces::link_momenta / 3; ++axis) {
      const int first = linear + 4 * axis;
      const Su2<V> link{loaded.fields[first], loaded.fields[first + 1], loaded.fields[first + 2],
                        loaded.fields[first + 3]};
      const Su2<V> moved = link_drift_(link, algebra_at(loaded.momenta, linear + 3 * axis));
      TEMPLAT_UNROLL
      for (int c = 0; c < 4; ++c) fields[first + c] = moved[c];
    }
    return fields;
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> kick_with_own_turns(const Site& site, const GaugeState<T>& near,
                                                                 const Site& here, const Momenta& momenta,
                                                                 const Couplings& couplings) const {
    return kick(site, near, here,
                forces_.turns([&](int array, int /*axis*/) { return near.fields(array, here.offset); }),
                forces_.turns([&](int array, int axis) { return near.fields(array, here.offset + here.down[axis]); }),
                momenta, couplings);
  }

 private:
  /// Their values are those of their arrays, which are NaN where they are not positive.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Couplings couplings_at(const Site& site) const {
    Couplings couplings = Couplings::at(model(), state_.fields, site.offset);
    TEMPLAT_UNROLL
    for (int c = 0; c != Couplings::Function::couplings; ++c) couplings.all[c] = state_.derived(c, site.offset);
    return couplings;
  }

  /// It reads the fields around `here` from `near`, and changes the arrays at `site`.
  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> kick(const Site& site, const GaugeState<T>& near, const Site& here,
                                                  const Turns& ahead, const Turns& behind, const Momenta& momenta,
                                                  const Couplings& couplings) const {
    constexpr GaugeContent content = content_of<Model>();
    const bool completes = Launch == GaugeLaunch::staged && step_.completes;
    // A kernel that takes little but stages can afford to ask for their registers early.
    constexpr bool asks_early =
        has_axion || (Forces::is_coupled && Launch == GaugeLaunch::staged && content.with_function.count > 0);
    decltype(step_.template load_registers<linear>(0, site)) registers;
    if constexpr (asks_early) registers = step_.template load_registers<linear>(0, site);
    typename Forces::Found found;
    forces_.add_matter(near, here, ahead, behind, found);
    if constexpr (Forces::is_coupled) forces_.add_couplings(near, here, couplings, takes_stages && in_stage_, found);
    const Momenta velocities = Forces::velocities(momenta, found);
    const auto kicked =
        takes_stages ? step_(0, site, momenta, found.on, stage_weights_, asks_early ? &registers : nullptr, &velocities)
                     : step_.kick(0, site, momenta, found.on);
    forces_.add_momenta(kicked.level, kicked.summed, couplings, found);
    if (completes) {
      TEMPLAT_UNROLL
      for (int c = 0; c < linear; ++c)
        step_.new_fields.store(c, site,
                               add_scaled(step_.advance, kicked.field_changes[c], near.fields(c, here.offset)));
    }

    if constexpr (content.su2_fields > 0) {
      const Array<V, 9> before = step_.template load<9>(linear, site);
      forces_.add_links(near, here, found);
      Array<T, 9> weights;
      TEMPLAT_UNROLL
      for (int c = 0; c < 9; ++c) weights[c] = link_stage_weight_;
      const auto links = is_lean ? step_.kick(linear, site, before, found.on_links)
                                 : step_(linear, site, before, found.on_links, weights);
      forces_.add_link_momenta(near, here, links.level, links.summed, couplings, found);
      if (completes) {
        TEMPLAT_UNROLL
        for (int axis = 0; axis < 3; ++axis)
          step_.new_fields.store(
              content.link_array(axis), site,
              turned(near.link(content, axis, here.offset), step_.advance, algebra_at(links.field_changes, 3 * axis)));
      }
    }
    if (forces_.wants_stress()) stress_.store(0, site, found.stress);
    return found.sums;
  }

  Forces forces_;
  GaugeState<T> state_;
  MomentumStep<T, is_staged> step_;
  ArraySet<T, is_staged> stress_;
  bool drifts_;
  bool in_stage_;
  Array<SiteDrift<T>, linear> drift_;
  Array<T, linear> stage_weights_;
  LinkDrift<T> link_drift_;
  T link_stage_weight_;
};

}  // namespace templat::detail
