#pragma once

// The GPU's sweep of several steps, from one copy of the state to the other, with no sums. A team marches along axis 0
// with a rim as wide as the number of steps. Each step trails the one before it by a plane, and covers one layer less
// of the rim. A lane keeps its own column in registers, and finds its neighbours within a plane in scratch memory.

#include <span>

#include "templat/lattice/rimmed_tile.hpp"
#include "templat/physics/scalars/sweep_site.hpp"

namespace templat::detail {

template <typename Model, typename T, int Depth>
class StepsSweep {
  static constexpr int fields = Model::scalars;
  static constexpr int words = Depth * fields * static_cast<int>(sizeof(T)) / 4;
  /// A column takes three registers for each word of the fields and steps, and all lanes share 65536.
  static constexpr int most_lanes = words <= 6 ? 1024 : words <= 8 ? 768 : words <= 12 ? 640 : 512;

 public:
  /// Whether the columns fit in the registers, and the copies of the model among the kernel's arguments.
  static constexpr bool is_possible = words <= 16 && Depth * sizeof(Model) <= 3000;

  static void launch(std::span<const SweepPass> passes, TuningContext& tuning, const Box<3>& box) {
    const SweepGrid& grid = passes[0].grid;
    constexpr auto site_bytes = static_cast<std::int64_t>(2 * Depth * sizeof(Values));
    const RimmedProblem problem{to_shape(grid.largest), Depth, most_lanes,
                                smaller<std::int64_t>(most_lanes, team_scratch_limit() / site_bytes)};
    const RimmedTile tile(grid, box, tuning.request_tile(rimmed_tiles(problem)), Depth);
    if (box.size() == 0) return;
    launch_scratch_teams<most_lanes, 1>(
        "scalars.steps", {tile.team_count(), tile.sites(), static_cast<std::size_t>(tile.sites() * site_bytes)},
        StepsSweep(passes, tile, std::make_index_sequence<Depth>()));
  }

  KOKKOS_INLINE_FUNCTION void operator()(const ScratchTeam& team) const {
    const int first = tile_.first_plane(team.position);
    const int end = tile_.end_plane(team.position);
    int stored = tile_.grid.wrapped(0, first - Depth);
    PerLane<Column> columns(team);
    for (int lane = team.first_lane(); lane < team.end_lane(); ++lane) {
      Column& column = columns[lane];
      column.place = tile_.place(team.position, lane);
      if (column.place.outside <= Depth) column.loaded = load(offset_of(stored, column));
    }
    // The scratch memory has two planes for each step. One is read while the other is written.
    auto* read = team_scratch<Values>(team);
    Values* written = read + Depth * tile_.sites();
    for (int plane = first - Depth; plane < end + Depth; ++plane) {
      stored = tile_.next_plane(stored);
      for (int lane = team.first_lane(); lane < team.end_lane(); ++lane) {
        Column& column = columns[lane];
        if (column.place.outside > Depth) continue;
        SiteState state = column.loaded;
        if (plane + 1 < end + Depth) column.loaded = load(offset_of(stored, column));
        TEMPLAT_UNROLL
        for (int step = 0; step < Depth; ++step)
          take(step, state, column, read + step * tile_.sites() + column.place.in_scratch,
               written + step * tile_.sites() + column.place.in_scratch);
        if (column.place.outside == 0 && plane - Depth >= first) store(offset_of(plane - Depth, column), state);
      }
      team.team_barrier();
      Values* const next_written = read;
      read = written;
      written = next_written;
    }
  }

 private:
  static constexpr std::size_t site_size = fields * sizeof(T);
  struct alignas(site_size % 16 == 0 ? 16 : site_size % 8 == 0 ? 8 : 4) Values : Array<T, fields> {};

  struct SiteState {
    Values phi;
    Values pi;
  };

  struct Column {
    RimmedTile::Place place;
    SiteState loaded;
    /// For each step: the drifted field in the plane below the one that it kicks next, and the state in that one.
    Array<Values, Depth> below;
    Array<SiteState, Depth> centre;
  };

  template <std::size_t... Step>
  StepsSweep(std::span<const SweepPass> passes, const RimmedTile& tile, std::index_sequence<Step...> /*steps*/)
      : tile_(tile),
        drifts_{SiteDrift<T>(passes[Step].drift_weights)...},
        kicks_{SiteKick<Model, T>(std::any_cast<const Model&>(passes[Step].model), passes[Step])...},
        phi_(typed<T, fields>(passes[0].phi)),
        pi_(typed<T, fields>(passes[0].pi)),
        new_phi_(typed<T, fields>(passes[0].new_phi)),
        new_pi_(typed<T, fields>(passes[0].new_pi)) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset_of(int plane, const Column& column) const {
    return plane * tile_.grid.strides[0] + column.place.in_plane;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION SiteState load(std::int64_t offset) const {
    SiteState state;
    TEMPLAT_UNROLL
    for (int f = 0; f < fields; ++f) {
      state.phi[f] = phi_[f][offset];
      state.pi[f] = pi_[f][offset];
    }
    return state;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(std::int64_t offset, const SiteState& state) const {
    TEMPLAT_UNROLL
    for (int f = 0; f < fields; ++f) {
      new_phi_[f][offset] = state.phi[f];
      new_pi_[f][offset] = state.pi[f];
    }
  }

  /// Drifts `state`, and replaces it by the state one plane below, after the step. Until a march has filled its
  /// columns, that is a number which nobody uses.
  KOKKOS_FORCEINLINE_FUNCTION void take(int step, SiteState& state, Column& column, const Values* read,
                                        Values* written) const {
    TEMPLAT_UNROLL
    for (int f = 0; f < fields; ++f) state.phi[f] = drifts_[step](state.phi[f], state.pi[f]);
    *written = state.phi;
    SiteState kicked = column.centre[step];
    if (column.place.outside < Depth - step) {
      const int pitch = tile_.row_rim == 0 ? 0 : tile_.pitch();
      const Array<Values, 4> around{read[-pitch], read[pitch], read[-1], read[1]};
      Array<T, fields> laplacian;
      TEMPLAT_UNROLL
      for (int f = 0; f < fields; ++f)
        laplacian[f] = laplacian_of<T>(kicked.phi[f], {column.below[step][f], state.phi[f], around[0][f], around[1][f],
                                                       around[2][f], around[3][f]});
      kicks_[step](kicked.phi, laplacian, kicked.pi);
    }
    column.below[step] = kicked.phi;
    column.centre[step] = state;
    state = kicked;
  }

  RimmedTile tile_;
  Array<SiteDrift<T>, Depth> drifts_;
  Array<SiteKick<Model, T>, Depth> kicks_;
  Array<T*, fields> phi_;
  Array<T*, fields> pi_;
  Array<T*, fields> new_phi_;
  Array<T*, fields> new_pi_;
};

}  // namespace templat::detail
