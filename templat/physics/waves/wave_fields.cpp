#include "templat/physics/waves/wave_fields.hpp"

#include "templat/core/log.hpp"
#include "templat/cosmology/random_modes.hpp"
#include "templat/cosmology/stepping/drift.hpp"
#include "templat/cosmology/stepping/stage_update.hpp"
#include "templat/numerics/stencil.hpp"

namespace templat::detail {
namespace {

/// pi += kick * (laplacian_weight * laplacian(u) + source), and then u += drift * pi. The source is the stored stress
/// plus the outer products of the gradients of `scalars`.
template <typename T>
struct KickAndDriftWaves {
  using V = Lanes<T>;
  static constexpr int sums = 0;

  ArraySet<T> u;
  ArraySet<T, true> pi;
  ArraySet<T, true> spare;
  ArraySet<T> scalars;
  int scalar_count;
  bool has_stress;
  bool moves;  ///< Or else the kicked momenta go to the spare arrays, and nothing changes.
  T laplacian_weight;
  T gradient_weight;
  T stress_weight;
  T keep;  ///< Of `pi`, which in a Runge-Kutta stage is its register.
  Array<T, 2> kicks;
  SiteDrift<T> drift;

  KOKKOS_FORCEINLINE_FUNCTION Array<V, tensor_parts> stored_source(std::int64_t offset) const {
    Array<V, tensor_parts> source;
    TEMPLAT_UNROLL
    for (int c = 0; c < tensor_parts; ++c) source[c] = has_stress ? stress_weight * spare(c, offset) : V{};
    return source;
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_gradient(int f, const Site& site, Array<V, tensor_parts>& source) const {
    const auto ahead = [&](int axis) { return scalars(f, site.offset + site.up[axis]) - scalars(f, site.offset); };
    add_outer_product(source, gradient_weight, Array<V, 3>{ahead(0), ahead(1), ahead(2)});
  }

  KOKKOS_FORCEINLINE_FUNCTION V second_differences(int c, const Site& site) const {
    const auto both = [&](int axis) { return u(c, site.offset + site.up[axis]) + u(c, site.offset + site.down[axis]); };
    return add_scaled(-6, u(c, site.offset), both(0) + both(1) + both(2));
  }

  KOKKOS_FORCEINLINE_FUNCTION V kicked(V momentum, V laplacian, V source) const {
    const V force = add_scaled(laplacian_weight, laplacian, source);
    return add_scaled(kicks[1], force, add_scaled(kicks[0], force, keep * momentum));
  }

#if TEMPLAT_HOST_VECTORS
  /// One part after the other: a CPU keeps up with a few streams, but not with forty.
  void kick_row(const SweepGrid& grid, const SweptRow& row) const {
    Site site{.offset = row.offset,
              .up = {grid.above(0, row.i), grid.above(1, row.j), 1},
              .down = {grid.below(0, row.i), grid.below(1, row.j), -1}};
    const std::int64_t length = grid.extents[2];
    const std::int64_t ahead = row.ahead + row.plane;
    constexpr int lanes = lane_count<T>;
    constexpr int chunk = 64;
    const std::int64_t start = site.offset;
    for (std::int64_t first = 0; first < length; first += chunk * lanes) {
      const auto count = static_cast<int>(smaller<std::int64_t>(chunk, divide_up(length - first, lanes)));
      const auto at = [&](int v) { return site.offset = start + first + v * lanes; };
      V source[tensor_parts][chunk + 2];
      for (int v = 0; v < count; ++v) {
        if (has_stress) spare.prefetch(0, tensor_parts, at(v) + row.ahead);
        Array<V, tensor_parts> sum = stored_source(at(v));
        for (int f = 0; f < scalar_count; ++f) {
          scalars.prefetch(f, f + 1, site.offset + ahead);
          add_gradient(f, site, sum);
        }
        TEMPLAT_UNROLL
        for (int c = 0; c < tensor_parts; ++c) source[c][v] = sum[c];
      }
      const ArraySet<T, true> target = moves ? pi : spare;
      for (int c = 0; c < tensor_parts; ++c)
        for (int v = 0; v < count; ++v) {
          u.prefetch(c, c + 1, at(v) + ahead);
          site.count = static_cast<int>(smaller<std::int64_t>(lanes, start + length - site.offset));
          target.store(c, site, kicked(pi(c, site.offset), second_differences(c, site), source[c][v]));
        }
    }
  }

  /// It also asks for the next momenta, so that memory works during the drift too.
  void drift_row(std::int64_t offset, std::int64_t length, std::int64_t next_row) const {
    const KickAndDriftWaves own = *this;
    for (int c = 0; c < tensor_parts; ++c) {
      for (Site site{.offset = offset}; site.offset < offset + length; site.offset += lane_count<T>) {
        site.count = static_cast<int>(smaller<std::int64_t>(lane_count<T>, offset + length - site.offset));
        own.pi.prefetch(c, c + 1, site.offset - offset + next_row);
        const V momentum = own.pi(c, site.offset);
        own.u.store(c, site, own.drift(own.u(c, site.offset), momentum));
      }
      u.wrap_row(c, c + 1, offset, length);
    }
  }

  void launch(TuningContext& tuning, const SweepGrid& grid) const {
    std::vector<RowStage> stages{{.work =
                                      [&](const SweptRow& row, double* /*sums*/) TEMPLAT_FLATTEN {
                                        KickAndDriftWaves(*this).kick_row(grid,
                                                                          row);  // A copy that no store can alias.
                                      },
                                  .radius = 1}};
    if (moves)
      stages.push_back({[&](const SweptRow& row, double* /*sums*/) {
        drift_row(row.offset, grid.extents[2], row.offset + row.ahead);
      }});
    sweep_rows("waves.sweep", grid, {{}, grid.extents}, rows_in_block(tuning, grid, 48 * sizeof(T)), stages);
  }
#else
  KOKKOS_FORCEINLINE_FUNCTION Array<V, 0> operator()(const Site& site) const {
    // Most runs have few scalars. Their loads are to travel with the others, so no loop or branch comes before them.
    constexpr int few = 2;
    Array<Array<V, 4>, few> near{};
    TEMPLAT_UNROLL
    for (int n = 0; n != 4 * few; ++n)
      if (n / 4 < scalar_count) near[n / 4][n % 4] = scalars(n / 4, site.offset + (n % 4 < 3 ? site.up[n % 4] : 0));
    Array<V, tensor_parts> source{};
    if (has_stress) source = spare.template values<tensor_parts>(0, site.offset);
    Array<V, tensor_parts> centre;
    Array<V, tensor_parts> momentum;
    Array<V, tensor_parts> laplacian;
    TEMPLAT_UNROLL
    for (int c = 0; c < tensor_parts; ++c) {
      centre[c] = u(c, site.offset);
      momentum[c] = pi(c, site.offset);
      laplacian[c] = second_differences(c, site);
      source[c] *= stress_weight;
    }
    TEMPLAT_UNROLL
    for (int f = 0; f != few; ++f)
      add_outer_product(source, gradient_weight,
                        Array<V, 3>{near[f][0] - near[f][3], near[f][1] - near[f][3], near[f][2] - near[f][3]});
    for (int f = few; f < scalar_count; ++f) add_gradient(f, site, source);
    TEMPLAT_UNROLL
    for (int c = 0; c < tensor_parts; ++c) {
      const V after = kicked(momentum[c], laplacian[c], source[c]);
      if (moves) pi.store(c, site, after);
      spare.store(c, site, moves ? drift(centre[c], after) : after);
    }
    return {};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    u.prefetch(0, tensor_parts, offset + plane);
    pi.prefetch(0, tensor_parts, offset);
    scalars.prefetch(0, scalar_count, offset + plane);
    if (has_stress) spare.prefetch(0, tensor_parts, offset);
  }

  void launch(TuningContext& tuning, const SweepGrid& grid) const {
    sweep_sites<T>(tuning, "waves.sweep", grid, {{}, grid.extents}, *this);
  }
#endif
};

/// What a wide stencil adds to the Laplacian of u goes in with the stress.
template <typename T>
struct WideLaplacian {
  ArraySet<T> u;
  Stencil<T> excess;

  KOKKOS_FORCEINLINE_FUNCTION void add_stress(const Site& site, const Array<T, 2>& weights,
                                              Array<Lanes<T>, tensor_parts>& stress) const {
    TEMPLAT_UNROLL
    for (int c = 0; c < tensor_parts; ++c)
      stress[c] = add_scaled(weights[0], excess.differences(site, u, c).laplacian, stress[c]);
  }
};

bool has_duration(const Kick& kick) { return kick.first != 0 || kick.second != 0; }

}  // namespace

WaveFields::WaveFields(State& state, const Sectors& sources, bool whole_steps)
    : group(state.add_group()), state_(state), universe_(state.universe()), sources_(sources) {
  group.follows = true;
  group.takes_stages = !whole_steps;
  group.scratch_count = tensor_parts;
  state.stress = &group.scratch;
  for (int c = 0; c < tensor_parts; ++c)
    state.add_fields(group, {wave_array_name(false, c)}, {wave_array_name(true, c)});
}

void WaveFields::kick(const Kick& kick) {
  if (!has_duration(kick)) return;
  drift({});
  waiting_ = kick;
  if (std::exchange(starts_level_, false)) waiting_.first = kick.past_level;
}

void WaveFields::drift(const Drifts& drifts) {
  if (!has_duration(waiting_) && drifts[0].duration == 0 && drifts[1].duration == 0) return;
  pass(std::exchange(waiting_, {}), drifts, true);
  if (on_gpu) swap_contents(group.fields, group.scratch);
  mark_changed(group.momenta);
  state_.send_ahead(group.fields);  // It travels while the matter moves.
}

void WaveFields::write_level_momenta() {
  // They take the place of the stress, which the matter will then have to work out again.
  pass({.a = waiting_.a, .first = waiting_.to_level(), .leaves_stress = std::exchange(waiting_.leaves_stress, false)},
       {}, false);
}

void WaveFields::stage(const Stage& stage) {
  drift({});
  pass({stage.a, stage.dt}, {}, false, &stage);
  swap_contents(group.momentum_changes, group.scratch);
  // Momenta without the factor a^3 feel the Hubble friction.
  for (int c = 0; c < tensor_parts && universe_.expansion.counts_efolds; ++c) {
    const Block& change = group.momentum_changes[c]->owned();
    set_sites(change, 0, {{1, change}, {-3 * stage.hubble * stage.dt, group.momenta[c]->owned()}});
  }
  TuningContext tuning = state_.begin_tuning("stage.update", concat(" waves", stage.kind()));
  update_arrays(tuning, group, 0, tensor_parts, stage,
                std::pow(stage.a, universe_.units.alpha - universe_.momentum_power()) / stage.planck_factor);
  mark_changed(group.momenta);
  state_.send_ahead(group.fields);
}

void WaveFields::add_wide_laplacian(Stress& stress, double planck_factor) {
  TuningContext tuning = state_.begin_tuning(stress_kernel, " waves");
  const auto launch = [&]<typename T>(T /*type*/) {
    WideLaplacian<T> terms{ArraySet<T>::of(group.fields), {state_.grid(), universe_.geometry.radius}};
    terms.excess.second[0] -= 1;
    add_stress_of<T>(tuning, terms, stress, planck_factor / (2 * std::pow(universe_.geometry.dx, 2)));
  };
  in_precision(universe_.precision, launch);
}

void WaveFields::pass(const Kick& kick, const Drifts& drifts, bool moves, const Stage* stage) {
  const double planck_factor = stage == nullptr ? 1 : stage->planck_factor;
  state_.refresh(group.fields, Ghosts::faces_between_ranks);
  Stress stress{kick.a, state_.lattice(), group.scratch};
  stress.filled = kick.leaves_stress;
  if (has_duration(kick) && !kick.leaves_stress)
    for (const auto& sector : sources_) sector->add_stress(stress);
  if (stress.is_incomplete && !std::exchange(has_warned_, true))
    warn(
        "a sector has energy but states no stress, so the gravitational waves lack its source. Give it an add_stress, "
        "which may be empty.");
  if (has_duration(kick) && universe_.geometry.radius > 1) add_wide_laplacian(stress, planck_factor);

  const double alpha = universe_.units.alpha;
  const double weight = std::pow(kick.a, universe_.momentum_power() - 2 + alpha);
  const double per_area = 1 / std::pow(universe_.geometry.dx, 2);
  const auto launch = [&]<typename T>(T /*type*/) {
    const auto weight_of = [&](const Drift& drift) { return drift.duration * std::pow(drift.a, alpha - 3); };
    const KickAndDriftWaves<T> kernel{
        .u = ArraySet<T>::of(group.fields),
        .pi = ArraySet<T, true>::of(stage == nullptr ? group.momenta : group.momentum_changes),
        .spare = ArraySet<T, true>::of(group.scratch),
        .scalars = ArraySet<T>::of(stress.gradients_of),
        .scalar_count = static_cast<int>(stress.gradients_of.size()),
        .has_stress = stress.filled,
        .moves = moves,
        .laplacian_weight = T(weight * per_area * planck_factor),
        .gradient_weight = T(2 * weight * per_area),
        .stress_weight = T(2 * weight),
        .keep = T(stage == nullptr ? 1 : stage->keep),
        .kicks = {T(kick.first), T(kick.second)},
        .drift = SiteDrift<T>({weight_of(drifts[0]), weight_of(drifts[1])})};
    TuningContext tuning = state_.begin_tuning(
        "waves.sweep", concat(" waves of ", kernel.scalar_count, " scalars", stress.filled ? " and more" : ""),
        (moves || stage != nullptr) && has_duration(kick));
    kernel.launch(tuning, state_.grid());
  };
  in_precision(universe_.precision, launch);
}

}  // namespace templat::detail
