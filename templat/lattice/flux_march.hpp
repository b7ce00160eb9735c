#pragma once

// How a GPU takes a pass of a conservation law. A team marches along axis 0, and each lane keeps five planes of its
// own column in registers. Within a plane, the primitive values, the faces and the fluxes go from lane to lane through
// scratch memory. So each is worked out once, but for those at the edge of the tile.

#include "templat/lattice/flux_law.hpp"
#include "templat/parallel/scratch_team.hpp"
#include "templat/tuning/choices.hpp"

namespace templat::detail {

template <typename T, typename Law>
class FluxMarch {
 public:
  /// The tile holds the planes to march, the rows, and the sites in a row.
  static void launch(const std::string& label, const SweepGrid& grid, const Box<3>& box, const Tile& tile,
                     const FluxPass<T, Law>& pass) {
    if (box.size() == 0) return;
    const FluxMarch march(grid, box, tile, pass);
    const Patch largest = march.patch_of(0);
    const int lanes = static_cast<int>(divide_up(larger(largest.own(), largest.rim_sites()), 32)) * 32;
    const std::size_t bytes = sizeof(RunningSum) * Law::sums * lanes + sizeof(T) * stride * largest.places();
    launch_scratch_teams<most_lanes, resident_teams>(
        label,
        {std::int64_t{march.teams_[0]} * march.teams_[1] * march.teams_[2], lanes,
         larger(bytes, RunningSums<Law::sums>::scratch_bytes(lanes))},
        march);
  }

  KOKKOS_INLINE_FUNCTION void operator()(const ScratchTeam& team) const {
    const Patch patch = patch_of(team.position);
    const ExactSink sink = pass_.sink.for_worker(team.position);
    RunningSum* const sums = team_scratch<RunningSum>(team) + team.team_rank();
    T* const scratch = reinterpret_cast<T*>(team_scratch<RunningSum>(team) + Law::sums * team.lanes);
    for (int k = 0; k < Law::sums; ++k) sums[k * team.lanes] = {};

    PerLane<Lane> lanes(team);
    for (int lane = team.first_lane(); lane < team.end_lane(); ++lane) find_places(patch, lane, lanes[lane]);

    int stored = grid_.wrapped(0, patch.first - flux_reach);
    for (int newest = patch.first - flux_reach; newest < patch.end + flux_reach; ++newest) {
      const int following = !grid_.split[0] && stored + 1 == grid_.extents[0] ? 0 : stored + 1;
      const bool crosses = patch.holds(newest - 2);
      for (int lane = team.first_lane(); lane < team.end_lane(); ++lane) {
        if (lanes[lane].own.exists()) take_plane(patch, newest, stored, following, lanes[lane]);
        if (crosses) share_plane(newest - 2, lanes[lane], scratch);
      }
      stored = following;
      team.team_barrier();
      for (int lane = team.first_lane(); lane < team.end_lane(); ++lane) {
        if (lanes[lane].own.exists() && newest > patch.first)
          cross_planes(patch, newest, lanes[lane], scratch, sums, team.lanes, sink);
        if (crosses) share_faces(patch, lanes[lane], scratch);
      }
      team.team_barrier();
      for (int lane = team.first_lane(); crosses && lane < team.end_lane(); ++lane)
        share_fluxes(patch, lanes[lane], scratch);
    }

    for (int lane = team.first_lane(); lane < team.end_lane(); ++lane) {
      TEMPLAT_UNROLL
      for (int k = 0; k < Law::counts; ++k) sink.add(k, lanes[lane].counts[k]);
    }
    if (pass_.wants_sums) flush_sums(team, sums, sink);
  }

 private:
  using Values = Array<T, Law::primitives>;
  using Fluxes = Array<T, Law::conserved>;
  using Counts = Array<T, Law::counts>;

  /// With more teams the columns spill out of the registers, and one alone leaves the barriers unhidden.
  static constexpr int most_lanes = 256;
  static constexpr int resident_teams = 2;
  /// A site's values lie together. With an odd distance between sites, neighbouring lanes use different banks.
  static constexpr int stride = (Law::primitives > Law::conserved ? Law::primitives : Law::conserved) | 1;

  /// A team's share of the box. Its scratch memory holds the sites of a plane with their rim, and then the slots of
  /// axes 1 and 2. A slot belongs to a face. It first takes the values below that, and then the flux through it. One
  /// more slot at the end of each line takes the values above the last face.
  struct Patch {
    int first;  ///< The planes from this one to before `end`.
    int end;
    int j;
    int x;
    int rows;
    int width;
    int row_rim;  ///< Each rim is 0 along an axis of one site.
    int side_rim;

    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool holds(int plane) const { return first <= plane && plane < end; }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has_axis(int axis) const {
      return (axis == 1 ? row_rim : side_rim) > 0;
    }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int own() const { return rows * width; }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int rim_sites() const { return 2 * (row_rim * width + side_rim * rows); }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int pitch() const { return width + 2 * side_rim; }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int site(int row, int at) const {
      return (row + row_rim) * pitch() + at + side_rim;
    }
    /// That of the lower face of a site.
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int slot(int axis, int row, int at) const {
      const int sites = (rows + 2 * row_rim) * pitch();
      return axis == 2 ? sites + row * (width + 2) + at : sites + rows * (width + 2) + row * width + at;
    }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int places() const { return slot(1, has_axis(1) ? rows + 2 : 0, 0); }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int site_step(int axis) const { return axis == 1 ? pitch() : 1; }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int slot_step(int axis) const { return axis == 1 ? width : 1; }
  };

  struct Place {
    int in_plane;  ///< The offset in the arrays.
    int site;      ///< In scratch memory, or negative for a lane without this work.

    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool exists() const { return site >= 0; }
  };

  /// A lane has up to three jobs: its own column, a site of the rim to recover, and one of those that touch the tile to
  /// reconstruct.
  struct Lane {
    Place own;
    Array<int, 2> slots;
    Place rim;
    int edge_site;
    int edge_slot;  ///< The one that it fills.
    int edge_kind;  ///< 0 for none, else its axis, which is negative below the tile.

    Array<Values, 5> column;
    Values upper_face;  ///< Along axis 0, of the plane before the middle of the column.
    Array<Values, 2> lower_faces;
    Fluxes inflow;
    Counts counts;
  };

  FluxMarch(const SweepGrid& grid, const Box<3>& box, const Tile& tile, const FluxPass<T, Law>& pass)
      : pass_(pass), grid_(grid) {
    for (int d = 0; d < 3; ++d) {
      begin_[d] = static_cast<int>(box.begin[d]);
      end_[d] = static_cast<int>(box.end[d]);
      tile_[d] = static_cast<int>(tile[d]);
      teams_[d] = static_cast<int>(divide_up(box.extent(d), tile[d]));
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Patch patch_of(int team) const {
    const int first = begin_[0] + team / teams_[2] / teams_[1] * tile_[0];
    const int j = begin_[1] + team / teams_[2] % teams_[1] * tile_[1];
    const int x = begin_[2] + team % teams_[2] * tile_[2];
    return {first,
            smaller(first + tile_[0], end_[0]),
            j,
            x,
            smaller(tile_[1], end_[1] - j),
            smaller(tile_[2], end_[2] - x),
            grid_.step(1) == 0 ? 0 : flux_reach,
            grid_.step(2) == 0 ? 0 : flux_reach};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Place place_of(const Patch& patch, int row, int at) const {
    return {static_cast<int>(grid_.wrapped(1, patch.j + row) * grid_.strides[1]) + grid_.wrapped(2, patch.x + at),
            stride * patch.site(row, at)};
  }

  /// The row and the place in it of a site up to `depth` beyond the tile. Those beyond its rows come first.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static Array<int, 2> beyond(const Patch& patch, int depth, int number) {
    const int in_rows = patch.has_axis(1) ? 2 * depth * patch.width : 0;
    const int layer = number < in_rows ? number / patch.width : (number - in_rows) % (2 * depth);
    if (number < in_rows) return {layer - depth + (layer < depth ? 0 : patch.rows), number % patch.width};
    return {(number - in_rows) / (2 * depth), layer - depth + (layer < depth ? 0 : patch.width)};
  }

  KOKKOS_FORCEINLINE_FUNCTION void find_places(const Patch& patch, int number, Lane& lane) const {
    lane.own = lane.rim = {0, -1};
    if (number < patch.own()) {
      const int row = number / patch.width;
      const int at = number % patch.width;
      lane.own = place_of(patch, row, at);
      lane.slots = {stride * patch.slot(1, row, at), stride * patch.slot(2, row, at)};
    }
    if (number < patch.rim_sites()) {
      const Array<int, 2> rim = beyond(patch, flux_reach, number);
      lane.rim = place_of(patch, rim[0], rim[1]);
    }
    if (number < patch.rim_sites() / flux_reach) {
      const Array<int, 2> edge = beyond(patch, 1, number);
      const int axis = edge[0] < 0 || edge[0] == patch.rows ? 1 : 2;
      lane.edge_kind = edge[0] < 0 || edge[1] < 0 ? -axis : axis;
      lane.edge_site = stride * patch.site(edge[0], edge[1]);
      lane.edge_slot = stride * (patch.slot(axis, edge[0], edge[1]) + patch.slot_step(axis));
    }
  }

  template <int Count>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static Array<T, Count> read(const T* place) {
    Array<T, Count> values;
    TEMPLAT_UNROLL
    for (int c = 0; c < Count; ++c) values[c] = place[c];
    return values;
  }
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION static void write(T* place, const Array<T, Count>& values) {
    TEMPLAT_UNROLL
    for (int c = 0; c < Count; ++c) place[c] = values[c];
  }
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION static void add_to(Array<T, Count>& total, const Array<T, Count>& values) {
    TEMPLAT_UNROLL
    for (int c = 0; c < Count; ++c) total[c] += values[c];
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset_of(int plane, const Place& place) const {
    return plane * grid_.strides[0] + place.in_plane;
  }

  /// Moves the column on by one plane. The arrays hold that at `stored`, and the next one at `following`.
  KOKKOS_FORCEINLINE_FUNCTION void take_plane(const Patch& patch, int plane, int stored, int following,
                                              Lane& lane) const {
    TEMPLAT_UNROLL
    for (int k = 0; k < 4; ++k) lane.column[k] = lane.column[k + 1];
    Counts counts{};
    lane.column[4] = pass_.recover(offset_of(stored, lane.own), counts);
    if (patch.holds(plane)) add_to(lane.counts, counts);
    if (plane + 1 < patch.end + flux_reach) pass_.prefetch_inputs(offset_of(following, lane.own));
    if (pass_.carry != 0 && patch.holds(plane - 2)) pass_.prefetch_next(offset_of(plane - 2, lane.own));
  }

  KOKKOS_FORCEINLINE_FUNCTION void share_plane(int plane, const Lane& lane, T* scratch) const {
    Counts uncounted{};
    if (lane.own.exists()) write(scratch + lane.own.site, lane.column[2]);
    if (lane.rim.exists()) write(scratch + lane.rim.site, pass_.recover(offset_of(plane, lane.rim), uncounted));
  }

  /// Finds the flux below the middle of the column, which completes the plane before that.
  KOKKOS_FORCEINLINE_FUNCTION void cross_planes(const Patch& patch, int newest, Lane& lane, const T* scratch,
                                                RunningSum* sums, int lanes, const ExactSink& sink) const {
    Counts counts{};
    const Faces<T, Law::primitives> faces = pass_.law.reconstruct(lane.column, counts);
    if (patch.holds(newest - 2)) add_to(lane.counts, counts);
    const Fluxes flux = pass_.law.flux(0, lane.upper_face, faces.lower);
    lane.upper_face = faces.upper;
    if (patch.holds(newest - 3)) {
      Fluxes outflow = flux;
      TEMPLAT_UNROLL
      for (int axis = 1; axis < 3; ++axis)
        if (patch.has_axis(axis))
          add_to(outflow, read<Law::conserved>(scratch + lane.slots[axis - 1] + stride * patch.slot_step(axis)));
      TEMPLAT_UNROLL
      for (int c = 0; c < Law::conserved; ++c) outflow[c] -= lane.inflow[c];
      const std::int64_t offset = offset_of(newest - 3, lane.own);
      const Fluxes u = pass_.template variables<T>(offset);
      const Fluxes next = pass_.advanced(offset, u, lane.column[1], outflow);
      TEMPLAT_UNROLL
      for (int c = 0; c < Law::conserved; ++c) pass_.next[c][offset] = next[c];
      if (pass_.wants_sums) {
        const Array<T, Law::sums> terms = pass_.law.terms(u, lane.column[1]);
        TEMPLAT_UNROLL
        for (int k = 0; k < Law::sums; ++k) sums[k * lanes].add(terms[k], sink, Law::counts + k);
      }
    }
    lane.inflow = flux;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Faces<T, Law::primitives> faces_around(const T* site, int step,
                                                                                   const Values& middle,
                                                                                   Counts& counts) const {
    Array<Values, 5> line;
    TEMPLAT_UNROLL
    for (int k = 0; k < 5; ++k) line[k] = k == 2 ? middle : read<Law::primitives>(site + (k - 2) * stride * step);
    return pass_.law.reconstruct(line, counts);
  }

  KOKKOS_FORCEINLINE_FUNCTION void share_faces(const Patch& patch, Lane& lane, T* scratch) const {
    if (lane.edge_kind != 0) {
      Counts uncounted{};
      const T* const site = scratch + lane.edge_site;
      const int axis = lane.edge_kind < 0 ? -lane.edge_kind : lane.edge_kind;
      const auto faces = faces_around(site, patch.site_step(axis), read<Law::primitives>(site), uncounted);
      TEMPLAT_UNROLL
      for (int c = 0; c < Law::primitives; ++c)
        scratch[lane.edge_slot + c] = lane.edge_kind < 0 ? faces.upper[c] : faces.lower[c];
    }
    TEMPLAT_UNROLL
    for (int axis = 1; axis < 3; ++axis) {
      lane.lower_faces[axis - 1] = {};  // Tells the compiler that the last plane's need not be kept.
      if (!lane.own.exists() || !patch.has_axis(axis)) continue;
      const auto faces = faces_around(scratch + lane.own.site, patch.site_step(axis), lane.column[2], lane.counts);
      lane.lower_faces[axis - 1] = faces.lower;
      write(scratch + lane.slots[axis - 1] + stride * patch.slot_step(axis), faces.upper);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void share_fluxes(const Patch& patch, Lane& lane, T* scratch) const {
    TEMPLAT_UNROLL
    for (int axis = 1; axis < 3; ++axis) {
      if (lane.own.exists() && patch.has_axis(axis)) {
        T* const slot = scratch + lane.slots[axis - 1];
        const Fluxes flux = pass_.law.flux(axis, read<Law::primitives>(slot), lane.lower_faces[axis - 1]);
        write(slot, flux);
        add_to(lane.inflow, flux);
      }
    }
    TEMPLAT_UNROLL
    for (int axis = 1; axis < 3; ++axis) {
      if (lane.edge_kind != axis) continue;
      T* const slot = scratch + lane.edge_slot - stride * patch.slot_step(axis);
      write(slot, pass_.law.flux(axis, read<Law::primitives>(slot), read<Law::primitives>(scratch + lane.edge_slot)));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void flush_sums(const ScratchTeam& team, const RunningSum* sums, ExactSink sink) {
    if constexpr (Law::sums > 0) {
      RunningSums<Law::sums> own;
      TEMPLAT_UNROLL
      for (int k = 0; k < Law::sums; ++k) own.sums[k] = sums[k * team.lanes];
      team.team_barrier();
      sink.data += Law::counts * ExactSink::words;
      own.flush(team, sink);
    }
  }

  FluxPass<T, Law> pass_;
  SweepGrid grid_;
  Array<int, 3> begin_;  ///< Of the box that the teams share.
  Array<int, 3> end_;
  Array<int, 3> tile_;
  Array<int, 3> teams_;
};

}  // namespace templat::detail
