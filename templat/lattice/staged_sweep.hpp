#pragma once

// How a GPU works out values at each site, and then runs a stencil on them, in one pass. A team marches along axis 0.
// It stages each plane of its tile and of the rim in scratch memory, where the stencil finds its neighbours. A kernel
// has
//   static constexpr int sums, and a Staging named `staging`;
//   int radius() const, and int staged_values() const, the number for each site;
//   Loaded load(std::int64_t offset, bool is_own) const, which reads what `stage` needs of a site;
//   void prefetch_loads(std::int64_t offset) const, which asks the cache for the same;
//   void stage(const Loaded&, std::int64_t offset, bool is_own, T* values) const;
//   Array<Lanes<T>, sums> operator()(const Site&, const Staged<T>&) const.
// The rim is staged by several teams, so the kernel must not change what `load` reads there.
//
// If what the stencil needs of a site comes from that site's nearest neighbours too, the kernel also has
//   static constexpr bool refines = true;
//   void refine(std::int64_t offset, bool is_own, const Staged<T>&) const.
// That follows `stage` by one plane, and changes the site's own values, but none that it reads of the neighbours. The
// rim is then one site wider.

#include "templat/lattice/lattice.hpp"
#include "templat/lattice/rimmed_tile.hpp"
#include "templat/lattice/site.hpp"
#include "templat/parallel/exact_sum.hpp"
#include "templat/tuning/tuner.hpp"

namespace templat::detail {

/// How a kernel trades registers and scratch memory for loads in flight. No result depends on it.
struct Staging {
  int most_lanes;
  int resident_teams;
  int sites_per_lane;  ///< That a lane stages. It runs the stencil on its first alone.
  /// A lane holds the loads of the next plane during the stencil.
  bool loads_early;
  /// One more plane is staged than the stencil reads, which saves one of the two barriers.
  bool stages_early;
};

/// The staged values around one site.
template <typename T>
struct Staged {
  T* scratch;
  int in_plane;
  int slot;  ///< The planes take turns in `slots` places.
  int slots;
  Array<int, 3> strides;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION ArraySet<T> values(int first = 0) const { return {scratch + first, 1}; }

  /// The offset in `values` of the site `steps` away.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int at(int axis, int steps) const {
    if (axis > 0) return in_plane + slot * strides[0] + steps * strides[axis];
    const int there = slot + steps;
    return in_plane + (there + (steps < 0 && there < 0        ? slots
                                : steps > 0 && there >= slots ? -slots
                                                              : 0)) *
                          strides[0];
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Site site() const {
    const int here = at(0, 0);
    return {{}, here, {at(0, 1) - here, strides[1], strides[2]}, {at(0, -1) - here, -strides[1], -strides[2]}, 1};
  }
};

template <typename Kernel>
concept Refines = Kernel::refines;

template <typename T, typename Kernel>
class StagedSweep {
  /// How much further than the stencil the staged sites reach.
  static constexpr int lead = Refines<Kernel> ? 1 : 0;

 public:
  /// The tiles for which there is room.
  static RimmedProblem problem(const SweepGrid& grid, int radius, int staged_values) {
    constexpr Staging staging = Kernel::staging;
    const std::int64_t site_bytes = std::int64_t{sizeof(T)} * stride_for(staged_values) * slots_for(radius);
    return {to_shape(grid.largest), radius + lead, staging.most_lanes,
            smaller<std::int64_t>(staging.most_lanes * staging.sites_per_lane, team_scratch_limit() / site_bytes)};
  }

  static void launch(TuningContext& tuning, const std::string& label, const SweepGrid& grid, const Box<3>& box,
                     const Kernel& kernel, const ExactSink& sink) {
    constexpr Staging staging = Kernel::staging;
    const RimmedTile tile(grid, box,
                          tuning.request_tile(rimmed_tiles(problem(grid, kernel.radius(), kernel.staged_values()))),
                          kernel.radius() + lead);
    static const Choices distances = Choices::of_names("prefetch", {"0", "1", "2", "3"});
    const auto prefetch = static_cast<int>(tuning.request(distances));
    if (box.size() == 0) return;
    const int lanes = larger(tile.own_sites(), static_cast<int>(divide_up(tile.sites(), staging.sites_per_lane)));
    const std::size_t bytes =
        sizeof(T) * tile.sites() * stride_for(kernel.staged_values()) * slots_for(kernel.radius());
    launch_scratch_teams<staging.most_lanes, staging.resident_teams>(
        label, {tile.team_count(), lanes, larger(bytes, RunningSums<count>::scratch_bytes(lanes))},
        StagedSweep(kernel, tile, prefetch, sink));
  }

  KOKKOS_INLINE_FUNCTION void operator()(const ScratchTeam& team) const {
    constexpr Staging staging = Kernel::staging;
    const ExactSink sink = sink_.for_worker(team.position);
    const int rim = kernel_.radius() + lead;
    const int stride = stride_for(kernel_.staged_values());
    const int trail = rim + (staging.stages_early ? 1 : 0);
    Staged<T> staged{team_scratch<T>(team),
                     0,
                     0,
                     slots_for(kernel_.radius()),
                     {tile_.sites() * stride, tile_.row_rim == 0 ? 0 : tile_.pitch() * stride, stride}};
    March march{tile_.first_plane(team.position), tile_.end_plane(team.position)};
    march.plane = march.first - rim;
    march.stored = tile_.grid.wrapped(0, march.plane);

    PerLane<Lane> lanes(team);
    for (int lane = team.first_lane(); lane < team.end_lane(); ++lane) {
      TEMPLAT_UNROLL
      for (int q = 0; q < staging.sites_per_lane; ++q) {
        const RimmedTile::Place& place = lanes[lane].places[q] = tile_.place(team.position, lane + q * team.lanes);
        if (staging.loads_early && place.outside <= rim)
          lanes[lane].loaded[q] = kernel_.load(offset_of(march.stored, place), place.outside == 0);
      }
    }

    RunningSums<count> sums;
    for (int slot = 0; march.plane < march.end + trail; ++march.plane, march.stored = tile_.next_plane(march.stored)) {
      if (!staging.stages_early || march.plane < march.end + rim)
        for (int lane = team.first_lane(); lane < team.end_lane(); ++lane) {
          stage(lanes[lane], march, staged.scratch + slot * staged.strides[0], stride);
          // Of the newest plane it reads only this lane's own sites, so no barrier comes between.
          if constexpr (Refines<Kernel>) refine(lanes[lane], march, staged, slot);
        }
      if constexpr (!staging.stages_early) team.team_barrier();
      staged.slot = slot < trail ? slot - trail + staged.slots : slot - trail;
      slot = slot + 1 == staged.slots ? 0 : slot + 1;
      if (march.plane - trail >= march.first)
        for (int lane = team.first_lane(); lane < team.end_lane(); ++lane)
          evaluate(lanes[lane], march.plane - trail, staged, sums, sink);
      team.team_barrier();
    }
    if constexpr (count > 0) sums.flush(team, sink);
  }

 private:
  static constexpr int count = Kernel::sums;

  struct Lane {
    Array<RimmedTile::Place, Kernel::staging.sites_per_lane> places;
    Array<typename Kernel::Loaded, Kernel::staging.sites_per_lane> loaded;
  };

  struct March {
    int first;
    int end;
    int plane;   ///< The one to stage.
    int stored;  ///< Where the arrays have it.
  };

  StagedSweep(const Kernel& kernel, const RimmedTile& tile, int prefetch, const ExactSink& sink)
      : kernel_(kernel), tile_(tile), prefetch_(prefetch), sink_(sink) {}

  /// A site's values lie together. With an odd distance between sites, neighbouring lanes use different banks.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int stride_for(int values) { return values | 1; }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int slots_for(int radius) {
    constexpr Staging staging = Kernel::staging;
    return 2 * radius + lead + (staging.stages_early ? 2 : 1);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset_of(int plane, const RimmedTile::Place& place) const {
    return plane * tile_.grid.strides[0] + place.in_plane;
  }

  KOKKOS_FORCEINLINE_FUNCTION void stage(Lane& lane, const March& march, T* plane, int stride) const {
    constexpr Staging staging = Kernel::staging;
    TEMPLAT_UNROLL
    for (int q = 0; q < staging.sites_per_lane; ++q) {
      const RimmedTile::Place& place = lane.places[q];
      if (place.outside > kernel_.radius() + lead) continue;
      const std::int64_t offset = offset_of(march.stored, place);
      const bool is_own = q == 0 && place.outside == 0;
      const typename Kernel::Loaded loaded = staging.loads_early ? lane.loaded[q] : kernel_.load(offset, is_own);
      kernel_.stage(loaded, offset, is_own && march.first <= march.plane && march.plane < march.end,
                    plane + place.in_scratch * stride);
      if (staging.loads_early && march.plane + 1 < march.end + kernel_.radius() + lead)
        lane.loaded[q] = kernel_.load(offset_of(tile_.next_plane(march.stored), place), is_own);
      // The sites of the rim belong to other teams, which prefetch them.
      const int later = march.plane + prefetch_ + (staging.loads_early ? 1 : 0);
      if (prefetch_ > 0 && is_own && later >= 0 && later < march.end) kernel_.prefetch_loads(offset_of(later, place));
    }
  }

  /// The plane before the one that has just been staged in `slot`.
  KOKKOS_FORCEINLINE_FUNCTION void refine(const Lane& lane, const March& march, Staged<T> staged, int slot) const {
    constexpr Staging staging = Kernel::staging;
    const int plane = march.plane - 1;
    if (plane < march.first - kernel_.radius()) return;
    staged.slot = (slot == 0 ? staged.slots : slot) - 1;
    TEMPLAT_UNROLL
    for (int q = 0; q < staging.sites_per_lane; ++q) {
      const RimmedTile::Place& place = lane.places[q];
      if (place.outside > kernel_.radius()) continue;
      staged.in_plane = place.in_scratch * staged.strides[2];
      kernel_.refine(offset_of(plane, place), q == 0 && place.outside == 0 && march.first <= plane && plane < march.end,
                     staged);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void evaluate(const Lane& lane, int plane, Staged<T> staged, RunningSums<count>& sums,
                                            const ExactSink& sink) const {
    const RimmedTile::Place& place = lane.places[0];
    if (place.outside > 0) return;
    staged.in_plane = place.in_scratch * staged.strides[2];
    const Site site{{plane, place.j, place.x}, offset_of(plane, place), {}, {}, 1};
    const Array<Lanes<T>, count> terms = kernel_(site, staged);
    Array<double, count> wide;
    TEMPLAT_UNROLL
    for (int k = 0; k != count; ++k) wide[k] = first_lane_of(terms[k]);
    if constexpr (count > 0) sums.add(wide, sink);
  }

  Kernel kernel_;
  RimmedTile tile_;
  int prefetch_;  ///< How many planes beyond the loads to prefetch, or 0 for no prefetch.
  ExactSink sink_;
};

}  // namespace templat::detail
