#include "templat/cosmology/waves/fields.hpp"

#include "templat/cosmology/scalars/site.hpp"
#include "templat/cosmology/stage_update.hpp"
#include "templat/cosmology/stencil.hpp"

namespace templat::detail {
namespace {

template <typename T>
struct KickAndDriftWaves {
  using V = Lanes<T>;
  static constexpr int sums = 0;
  static constexpr int resident_teams = 2;

  ArraySet<T> u;
  ArraySet<T> pi;
  ArraySet<T> spare;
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

  KOKKOS_FORCEINLINE_FUNCTION Array<V, wave_parts> stored_source(std::int64_t offset) const {
    Array<V, wave_parts> source;
    TEMPLAT_UNROLL
    for (int c = 0; c < wave_parts; ++c) source[c] = has_stress ? stress_weight * spare(c, offset) : V{};
    return source;
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_gradient(int f, const Site& site, Array<V, wave_parts>& source) const {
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
  void whole_row(Site site, std::int64_t length, std::int64_t to_next, std::int64_t plane) const {
    constexpr int lanes = lane_count<T>;
    constexpr int chunk = 64;
    const std::int64_t start = site.offset;
    for (std::int64_t first = 0; first < length; first += chunk * lanes) {
      const auto count = static_cast<int>(smaller<std::int64_t>(chunk, divide_up(length - first, lanes)));
      const auto at = [&](int v) { return site.offset = start + first + v * lanes; };
      Array<V, wave_parts> source[chunk];
      for (int v = 0; v < count; ++v) source[v] = stored_source(at(v));
      for (int f = 0; f < scalar_count; ++f)
        for (int v = 0; v < count; ++v) {
          scalars.prefetch(f, f + 1, at(v) + to_next + plane);
          add_gradient(f, site, source[v]);
        }
      const ArraySet<T> target = moves ? pi : spare;
      for (int c = 0; c < wave_parts; ++c)
        for (int v = 0; v < count; ++v) {
          u.prefetch(c, c + 1, at(v) + to_next + plane);
          site.count = static_cast<int>(smaller<std::int64_t>(lanes, start + length - site.offset));
          target.store(c, site, kicked(pi(c, site.offset), second_differences(c, site), source[v][c]));
        }
    }
  }

  /// It also asks for the next momenta, so that memory works during the drift too.
  void after_neighbours(std::int64_t offset, std::int64_t length, std::int64_t next_row) const {
    const KickAndDriftWaves own = *this;
    for (int c = 0; c < wave_parts && moves; ++c) {
      for (Site site{.offset = offset}; site.offset < offset + length; site.offset += lane_count<T>) {
        site.count = static_cast<int>(smaller<std::int64_t>(lane_count<T>, offset + length - site.offset));
        own.pi.prefetch(c, c + 1, site.offset - offset + next_row);
        const V momentum = own.pi(c, site.offset);
        own.u.store(c, site, own.drift(own.u(c, site.offset), momentum));
      }
      u.wrap_row(c, c + 1, offset, length);
    }
  }
#else
  KOKKOS_FORCEINLINE_FUNCTION Array<V, 0> operator()(const Site& site) const {
    Array<V, wave_parts> centre;
    Array<V, wave_parts> momentum;
    Array<V, wave_parts> laplacian;
    TEMPLAT_UNROLL
    for (int c = 0; c < wave_parts; ++c) {
      centre[c] = u(c, site.offset);
      momentum[c] = pi(c, site.offset);
      laplacian[c] = second_differences(c, site);
    }
    Array<V, wave_parts> source = stored_source(site.offset);
    for (int f = 0; f < scalar_count; ++f) add_gradient(f, site, source);
    TEMPLAT_UNROLL
    for (int c = 0; c < wave_parts; ++c) {
      const V after = kicked(momentum[c], laplacian[c], source[c]);
      if (moves) pi.store(c, site, after);
      spare.store(c, site, moves ? drift(centre[c], after) : after);
    }
    return {};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    u.prefetch(0, wave_parts, offset + plane);
    pi.prefetch(0, wave_parts, offset);
    scalars.prefetch(0, scalar_count, offset + plane);
    if (has_stress) spare.prefetch(0, wave_parts, offset);
  }
#endif
};

/// What a wide stencil adds to the Laplacian of u goes in with the stress.
template <typename T>
struct WideLaplacian {
  ArraySet<T> u;
  Stencil<T> excess;

  KOKKOS_FORCEINLINE_FUNCTION void add_stress(const Site& site, const Array<T, 2>& weights,
                                              Array<Lanes<T>, wave_parts>& stress) const {
    TEMPLAT_UNROLL
    for (int c = 0; c < wave_parts; ++c)
      stress[c] = add_scaled(weights[0], excess.differences(site, u, c).laplacian, stress[c]);
  }
};

bool has_duration(const Kick& kick) { return kick.first != 0 || kick.second != 0; }

}  // namespace

WaveFields::WaveFields(const Workbench& bench, const Sectors& sources)
    : physics_(bench.physics), lattice_(*bench.lattice), sources_(sources) {
  std::vector sets{&u_, &pi_, &spare_};
  if (physics_.runge_kutta && !physics_.waves->whole_steps) sets.insert(sets.end(), {&u_changes_, &pi_changes_});
  for (auto* set : sets)
    *set = FieldStorage::make_set(bench.lattice, bytes_of(physics_.precision), physics_.radius, wave_parts);
  grid_ = grid_of(*u_[0]);
}

void WaveFields::settle() {
  drift({});
  halo_.finish();
}

Block WaveFields::u(int part) {
  settle();
  neighbours_current_ = false;
  return u_[part]->owned();
}

Block WaveFields::pi(int part) {
  settle();
  return pi_[part]->owned();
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
  if (on_gpu) std::swap(u_, spare_);
  halo_.start(u_, Ghosts::faces_between_ranks);  // It travels while the matter moves.
}

void WaveFields::stage(const Stage& stage) {
  drift({});
  pass({stage.a, stage.dt}, {}, false, &stage);
  std::swap(pi_changes_, spare_);
  TuningContext tuning("stage.update", problem() + stage.kind(), lattice_.ranks, lattice_.is_worth_tuning());
  update_arrays(tuning, {u_, pi_, u_changes_, pi_changes_}, 0, wave_parts, stage,
                std::pow(stage.a, physics_.facts.units.alpha - 3) / stage.planck_factor);
  halo_.start(u_, Ghosts::faces_between_ranks);
}

std::string WaveFields::problem() const {
  return concat(tile_label(lattice_.largest_local()), physics_.precision == Precision::single ? " float" : " double",
                " waves");
}

void WaveFields::add_wide_laplacian(Stress& stress, double planck_factor) {
  TuningContext tuning("waves.stress", problem(), lattice_.ranks, lattice_.is_worth_tuning());
  const auto launch = [&]<typename T>(T /*type*/) {
    WideLaplacian<T> terms{ArraySet<T>::of(u_), {grid_, physics_.radius}};
    terms.excess.second[0] -= 1;
    add_stress_of<T>(tuning, terms, stress, planck_factor / (2 * std::pow(physics_.geometry.dx, 2)));
  };
  physics_.precision == Precision::single ? launch(0.0F) : launch(0.0);
}

void WaveFields::write_level_momenta() { pass({waiting_.a, waiting_.to_level()}, {}, false); }

void WaveFields::pass(const Kick& kick, const Drifts& drifts, bool moves, const Stage* stage) {
  const double planck_factor = stage == nullptr ? 1 : stage->planck_factor;
  if (!std::exchange(neighbours_current_, true)) halo_.start(u_);
  halo_.finish();
  Stress stress{kick.a, spare_};
  if (has_duration(kick))
    for (const auto& sector : sources_) sector->add_stress(stress);
  if (has_duration(kick) && physics_.radius > 1) add_wide_laplacian(stress, planck_factor);

  const double alpha = physics_.facts.units.alpha;
  const double weight = std::pow(kick.a, 1 + alpha);
  const double per_area = 1 / std::pow(physics_.geometry.dx, 2);
  const auto launch = [&]<typename T>(T /*type*/) {
    const auto weight_of = [&](const Drift& drift) { return drift.duration * std::pow(drift.a, alpha - 3); };
    const KickAndDriftWaves<T> kernel{.u = ArraySet<T>::of(u_),
                                      .pi = ArraySet<T>::of(stage == nullptr ? pi_ : pi_changes_),
                                      .spare = ArraySet<T>::of(spare_),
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
    TuningContext tuning(
        "waves.sweep", concat(problem(), " of ", kernel.scalar_count, " scalars", stress.filled ? " and more" : ""),
        lattice_.ranks, lattice_.is_worth_tuning() && (moves || stage != nullptr) && has_duration(kick));
    sweep_sites<T>(tuning, "waves.sweep", grid_, {{}, grid_.extents}, kernel);
  };
  physics_.precision == Precision::single ? launch(0.0F) : launch(0.0);
}

}  // namespace templat::detail
