#pragma once

// Runs a stencil on lanes of sites, with exact sums. A kernel has
//   static constexpr int sums;
//   Array<Lanes<T>, sums> operator()(const Site&) const;
// and may have
//   void prefetch(std::int64_t offset, std::int64_t plane) const, to ask for the sites that come next;
//   void after_row(std::int64_t offset, std::int64_t length) const, which a CPU calls;
//   static constexpr int resident_teams, which caps a GPU's registers.
// A CPU reads the ghosts at the ends of a row. A GPU wraps around.

#include "templat/lattice/centred_weights.hpp"
#include "templat/lattice/lanes_of_row.hpp"
#include "templat/tuning/launchers.hpp"

namespace templat::detail {

#if TEMPLAT_HOST_VECTORS

template <typename T, typename Kernel>
struct SiteSweep {
  static void launch(TuningContext& tuning, const std::string& label, const SweepGrid& grid, const Box<3>& box,
                     const Kernel& kernel, const ExactSink& sink) {
    // Three planes of some eight arrays are in use at once.
    sweep_rows(label, grid, box, rows_in_block(tuning, grid, 24 * sizeof(T)),
               {row_stage<T>(grid, kernel, sink, box.end[2])});
  }
};

#else

template <typename Kernel>
constexpr int resident_teams_of() {
  if constexpr (requires { Kernel::resident_teams; })
    return Kernel::resident_teams;
  else
    return 1;
}

/// A team owns a tile of the two fast axes and marches along the slow one, which keeps its planes in cache.
template <typename T, typename Kernel>
struct SiteSweep {
  static constexpr int count = Kernel::sums;
  static constexpr int most_lanes = 256;

  Kernel kernel;
  SweepGrid grid;
  Box<3> box;
  ExactSink sink;
  Array<int, 3> tile;
  Array<int, 3> teams;

  static void launch(TuningContext& tuning, const std::string& label, const SweepGrid& grid, const Box<3>& box,
                     const Kernel& kernel, const ExactSink& sink) {
    const Tile& tile = tuning.request_tile(march_tiles(to_shape(grid.largest), most_lanes));
    if (box.size() == 0) return;
    SiteSweep sweep{kernel, grid, box, sink};
    for (int d = 0; d < 3; ++d) {
      sweep.tile[d] = static_cast<int>(tile[d]);
      sweep.teams[d] = static_cast<int>(divide_up(box.extent(d), tile[d]));
    }
    launch_summing_teams<count, Kokkos::LaunchBounds<most_lanes, resident_teams_of<Kernel>()>>(
        label, sweep.teams[0] * std::int64_t{sweep.teams[1]} * sweep.teams[2], sweep.tile[1] * sweep.tile[2], sweep);
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int rank = team.league_rank();
    const ExactSink mine = sink.for_worker(rank);
    const std::int64_t first = box.begin[0] + std::int64_t{rank / teams[2] / teams[1]} * tile[0];
    const std::int64_t last = smaller(first + tile[0], box.end[0]);
    RunningSums<count> sums;
    for (int lane = team.team_rank(); lane < tile[1] * tile[2]; lane += team.team_size()) {
      const std::int64_t j = box.begin[1] + rank / teams[2] % teams[1] * tile[1] + lane / tile[2];
      const int x = rank % teams[2] * tile[2] + lane % tile[2];
      if (j >= box.end[1] || x >= box.end[2]) continue;
      Site site{{first, j, x},
                offset_of<3>({first, j, x}, grid.strides),
                {0, grid.above(1, j), grid.above(2, x)},
                {0, grid.below(1, j), grid.below(2, x)},
                1};
      for (; site.index[0] < last; ++site.index[0], site.offset += grid.strides[0]) {
        site.up[0] = grid.above(0, site.index[0]);
        site.down[0] = grid.below(0, site.index[0]);
        if constexpr (Prefetches<Kernel>)
          if (site.index[0] + 1 < last) kernel.prefetch(site.offset + grid.strides[0], grid.strides[0]);
        const Array<T, count> terms = kernel(site);
        Array<double, count> wide;
        TEMPLAT_UNROLL
        for (int k = 0; k != count; ++k) wide[k] = terms[k];
        if constexpr (count > 0) sums.add(wide, mine);
      }
    }
    if constexpr (count > 0) sums.flush(team, mine);
  }
};

#endif

/// What the launcher needs of every kernel. The optional hooks are listed at the top of this file.
template <typename Kernel, typename T>
concept SweepKernel = std::is_copy_constructible_v<Kernel> && requires {
  Array<Lanes<T>, Kernel::sums>{};
};

/// The rows of `box` start at 0.
template <typename T, SweepKernel<T> Kernel>
void sweep_sites(TuningContext& tuning, const std::string& label, const SweepGrid& grid, const Box<3>& box,
                 const Kernel& kernel, const ExactSink& sink = {}) {
  SiteSweep<T, Kernel>::launch(tuning, label, grid, box, kernel, sink);
}

/// With the default launch, for kernels that run seldom.
template <typename T, SweepKernel<T> Kernel>
void sweep_sites(const std::string& label, const Decomposition& lattice, const SweepGrid& grid, const Box<3>& box,
                 const Kernel& kernel, const ExactSink& sink = {}) {
  TuningContext untuned(label, "", lattice.ranks, false);
  sweep_sites<T>(untuned, label, grid, box, kernel, sink);
}

}  // namespace templat::detail
