#pragma once

// Runs a stencil on lanes of sites, with exact sums. A kernel has
//   static constexpr int sums;
//   Array<Lanes<T>, sums> operator()(const Site&) const;
// and may have
//   void prefetch(std::int64_t offset, std::int64_t plane) const, to ask for the sites that come next;
//   void after_row(std::int64_t offset, std::int64_t length) const, which a CPU calls;
//   void after_neighbours(offset, length, next_row) const, which it calls once the rows around that one are done too;
//   void whole_row(first_site, length, to_next_row, plane) const, which it calls in place of the operator;
//   Column start_column(const Site&) const, whose result a GPU hands to the operator at each site as it marches;
//   static constexpr int resident_teams, which caps a GPU's registers.
// A CPU reads the ghosts at the ends of a row. A GPU wraps around.

#include "templat/lattice/algebra.hpp"
#include "templat/lattice/centred_weights.hpp"
#include "templat/lattice/sweep_grid.hpp"
#include "templat/tuning/launchers.hpp"

namespace templat::detail {

/// Neighbouring sites of a row, of which the first `count` exist.
struct Site {
  Index<3> index;
  std::int64_t offset;
  Index<3> up;  ///< From `offset` to the neighbours.
  Index<3> down;
  int count;
};

/// Arrays at equal distances in memory.
template <typename T>
struct ArraySet {
  using V = Lanes<T>;

  T* first = nullptr;
  std::int64_t between = 0;
  int ends = 0;  ///< The ghosts at either end of a row.

  /// From the first owned sites of the first two arrays.
  static ArraySet of(const std::vector<SharedStorage>& set) {
    if (set.empty()) return {};
    T* const first = reinterpret_cast<T*>(set[0]->owned().data);
    return {first, set.size() == 1 ? 0 : reinterpret_cast<T*>(set[1]->owned().data) - first,
            static_cast<int>(set[0]->ghosts().back())};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V operator()(int array, std::int64_t offset) const {
    return load_lanes<T>(first + array * between + offset);
  }
  KOKKOS_FORCEINLINE_FUNCTION void store(int array, const Site& site, V value) const {
    store_lanes<T>(first + array * between + site.offset, value, site.count);
  }

  template <Algebra Which>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Multiplet<Which, V> multiplet(int array, std::int64_t offset) const {
    Multiplet<Which, V> value;
    TEMPLAT_UNROLL
    for (int c = 0; c < value.size; ++c) value[c] = (*this)(array + c, offset);
    return value;
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(int begin, int end, std::int64_t offset) const {
    for (int array = begin; array < end; ++array) prefetch_line(first + array * between + offset);
  }

  /// Fills the ghosts at both ends of a row.
  void wrap_row(int begin, int end, std::int64_t offset, std::int64_t length) const {
    for (int array = begin; array < end; ++array) {
      T* const row = first + array * between + offset;
      for (int x = 0; x < ends; ++x) {
        row[-1 - x] = row[length - 1 - x];
        row[length + x] = row[x];
      }
    }
  }
};

/// Keeps the compiler from holding a pointer, in a register or on the stack, for each array and neighbour.
KOKKOS_FORCEINLINE_FUNCTION void hide_value([[maybe_unused]] std::int64_t& offset) {
#if TEMPLAT_HOST_VECTORS
  asm("" : "+r"(offset));
#endif
}

template <typename Kernel>
concept Prefetches = requires(const Kernel& kernel) {
  kernel.prefetch(0, 0);
};

#if TEMPLAT_HOST_VECTORS

template <typename T, typename Kernel>
class SiteSweep {
 public:
  static void launch(TuningContext& tuning, const std::string& label, const SweepGrid& grid, const Box<3>& box,
                     const Kernel& kernel, const ExactSink& sink) {
    // Three planes of some eight arrays are in use at once.
    const std::int64_t block = tuning.request_size(row_blocks(grid.largest[1], 24 * grid.largest[2] * sizeof(T)));
    if (box.size() == 0) return;
    const std::vector<Peeled<3>> tiles = thread_tiles(grid, box);
    Kokkos::parallel_for(label, HostRangePolicy(0, std::ssize(tiles)), [&](std::int64_t worker) {
      sweep(kernel, grid, tiles[worker], block, sink.for_worker(worker));
    });
    if constexpr (trails)
      Kokkos::parallel_for(label, HostRangePolicy(0, std::ssize(tiles)), [&](std::int64_t worker) {
        for (const Box<3>& rim : tiles[worker].shell)
          for (std::int64_t i = rim.begin[0]; i < rim.end[0]; ++i)
            for (std::int64_t j = rim.begin[1]; j < rim.end[1]; ++j)
              kernel.after_neighbours(offset_of<3>({i, j, 0}, grid.strides), box.end[2], 0);
      });
  }

 private:
  static constexpr int count = Kernel::sums;
  static constexpr int lanes = lane_count<T>;
  static constexpr bool trails = requires(const Kernel& kernel) { kernel.after_neighbours(0, 0, 0); };

  static void sweep(const Kernel& kernel, const SweepGrid& grid, const Peeled<3>& tile, std::int64_t block,
                    const ExactSink& sink) {
    const Box<3>& rows = tile.whole;
    const std::int64_t row_lag = grid.step(1) == 0 ? 0 : 1;
    RunningSums<count> sums;
    for (std::int64_t first = rows.begin[1]; first < rows.end[1]; first += block) {
      const std::int64_t last = smaller(first + block, rows.end[1]);
      for (std::int64_t i = rows.begin[0]; i < rows.end[0]; ++i)
        for (std::int64_t j = first; j < last; ++j) {
          const std::int64_t to_next = j + 1 < last ? grid.strides[1] : grid.strides[0] - (j - first) * grid.strides[1];
          sums.add(row(kernel, grid, i, j, rows.end[2], to_next), sink);
          if constexpr (trails)
            if (holds_row(tile.interior, i - 1, j - row_lag))
              kernel.after_neighbours(offset_of<3>({i - 1, j - row_lag, 0}, grid.strides), rows.end[2],
                                      offset_of<3>({i, j, 0}, grid.strides) + to_next);
        }
    }
    sums.flush(sink);
  }

  [[gnu::noinline]] TEMPLAT_FLATTEN static Array<double, count> row(const Kernel& shared, const SweepGrid& grid,
                                                                    std::int64_t i, std::int64_t j, std::int64_t length,
                                                                    std::int64_t to_next) {
    const Kernel kernel = shared;  // A copy that no store can alias.
    const std::int64_t plane = grid.strides[0];
    const Site site{{i, j, 0},
                    offset_of<3>({i, j, 0}, grid.strides),
                    {grid.above(0, i), grid.above(1, j), 1},
                    {grid.below(0, i), grid.below(1, j), -1},
                    lanes};
    if constexpr (requires { kernel.whole_row(site, 0, 0, 0); }) {
      kernel.whole_row(site, length, to_next, plane);
      return {};
    } else {
      return lanes_of_row(kernel, site, length, to_next, plane);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Array<double, count> lanes_of_row(const Kernel& kernel, Site site,
                                                                       std::int64_t length, std::int64_t to_next,
                                                                       std::int64_t plane) {
    const std::int64_t start = site.offset;
    Array<Lanes<double>, count> totals{};
    for (std::int64_t x = 0; x < length; x += lanes) {
      site.index[2] = x;
      site.offset = start + x;
      hide_value(site.offset);
      site.count = static_cast<int>(smaller<std::int64_t>(lanes, length - x));
      if constexpr (Prefetches<Kernel>)
        if (x * sizeof(T) % 64 == 0) kernel.prefetch(site.offset + to_next, plane);
      const Array<Lanes<T>, count> terms = kernel(site);
      TEMPLAT_UNROLL
      for (int k = 0; k < count; ++k) totals[k] += widened(terms[k], site.count);
    }
    if constexpr (requires { kernel.after_row(0, 0); }) kernel.after_row(start, length);
    Array<double, count> sums{};
    for (int k = 0; k < count; ++k)
      for (int lane = 0; lane < lane_count<double>; ++lane) sums[k] += totals[k][lane];
    return sums;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Lanes<double> widened(Lanes<T> terms, int existing) {
    if (__builtin_expect(existing < lanes, 0)) {
      Lanes<T> position{};
      for (int lane = 0; lane < lanes; ++lane) position[lane] = static_cast<T>(lane);
      terms = position < static_cast<T>(existing) ? terms : Lanes<T>{};
    }
    if constexpr (std::is_same_v<T, double>) {
      return terms;
    } else {
      using Doubled [[gnu::vector_size(2 * vector_bytes)]] = double;
      const auto wide = __builtin_convertvector(terms, Doubled);
      Lanes<double> halves[2];
      memcpy(halves, &wide, sizeof(halves));
      return halves[0] + halves[1];
    }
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
  static constexpr bool keeps_column = requires { typename Kernel::Column; };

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

  KOKKOS_FORCEINLINE_FUNCTION auto start_column([[maybe_unused]] const Site& site) const {
    if constexpr (keeps_column)
      return kernel.start_column(site);
    else
      return 0;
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
      [[maybe_unused]] auto column = start_column(site);
      for (; site.index[0] < last; ++site.index[0], site.offset += grid.strides[0]) {
        site.up[0] = grid.above(0, site.index[0]);
        site.down[0] = grid.below(0, site.index[0]);
        if constexpr (Prefetches<Kernel>)
          if (site.index[0] + 1 < last) kernel.prefetch(site.offset + grid.strides[0], grid.strides[0]);
        Array<T, count> terms;
        if constexpr (keeps_column)
          terms = kernel(site, &column);
        else
          terms = kernel(site);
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
