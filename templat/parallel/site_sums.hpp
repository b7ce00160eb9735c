#pragma once

// Sums over the sites of a box whose bits do not depend on how the work is shared. A CPU adds each row in a
// fixed order and then the rows exactly; rows are never split, except in one dimension, where it adds each
// site exactly. A GPU adds small groups of a row's sites in a fixed order, and the groups exactly.

#include "templat/parallel/exact_sum.hpp"
#include "templat/parallel/layout.hpp"

namespace templat::detail {

struct NothingBetweenChunks {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t /*chunk_begin*/) const {}
};

template <int Count, int Lanes, typename Terms>
KOKKOS_FORCEINLINE_FUNCTION void add_to_lane(double (&lanes)[Count][Lanes], int lane, const Terms& terms_at,
                                             std::int64_t i) {
  const Array<double, Count> terms = terms_at(i);
  TEMPLAT_UNROLL
  for (int k = 0; k < Count; ++k) lanes[k][lane] += terms[k];
}

/// The sums of terms_at(i) for begin <= i < end, vectorised, in an order fixed by the length alone.
template <int Count, int Lanes = 16, typename Terms, typename Hook = NothingBetweenChunks>
KOKKOS_FORCEINLINE_FUNCTION Array<double, Count> sum_row(std::int64_t begin, std::int64_t end, const Terms& terms_at,
                                                         const Hook& before_chunk = {}) {
  double lanes[Count][Lanes] = {};
  for (; begin + Lanes <= end; begin += Lanes) {
    before_chunk(begin);
    TEMPLAT_SIMD
    for (int lane = 0; lane < Lanes; ++lane) add_to_lane(lanes, lane, terms_at, begin + lane);
  }
  const auto left = static_cast<int>(end - begin);
  TEMPLAT_SIMD
  for (int lane = 0; lane < left; ++lane) add_to_lane(lanes, lane, terms_at, begin + lane);

  Array<double, Count> sums{};
  for (int k = 0; k < Count; ++k) {
    double quarter[4] = {};
    for (int lane = 0; lane < Lanes; lane += 4)
      for (int i = 0; i < 4; ++i) quarter[i] += lanes[k][lane + i];
    sums[k] = (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]);
  }
  return sums;
}

/// Sets the axes from `First` to before `Last` of `index` to the `position`th such combination in `box`.
template <int First, int Last, int NDim>
KOKKOS_FORCEINLINE_FUNCTION void unflatten(std::int64_t position, const Box<NDim>& box, Index<NDim>& index) {
  for (int d = Last - 1; d > First; --d) {
    index[d] = box.begin[d] + position % box.extent(d);
    position /= box.extent(d);
  }
  index[First] = box.begin[First] + position;
}

/// For CPUs: each worker takes a run of rows.
template <int Count, int NDim, typename Terms>
struct SumByRows {
  Terms terms_at;
  Box<NDim> box;
  ExactSink sink;
  std::int64_t workers;

  struct AlongRow {
    const Terms& terms_at;
    Index<NDim> row;

    KOKKOS_FORCEINLINE_FUNCTION Array<double, Count> operator()(std::int64_t i) const {
      Index<NDim> site = row;
      site[NDim - 1] = i;
      return terms_at(site);
    }
  };

  TEMPLAT_FLATTEN KOKKOS_INLINE_FUNCTION void operator()(std::int64_t worker) const {
    const ExactSink mine = sink.for_worker(worker);
    const std::int64_t rows = NDim == 1 ? box.size() : box.size() / box.extent(NDim - 1);
    const std::int64_t last = share_begin(rows, workers, worker + 1);
    const Terms own = terms_at;  // A copy that no store can alias.
    RunningSums<Count> sums;
    for (std::int64_t row = share_begin(rows, workers, worker); row < last; ++row) {
      Index<NDim> index{};
      unflatten<0, NDim - 1>(row, box, index);
      if constexpr (NDim == 1)
        sums.add(own(index), mine);
      else
        sums.add(sum_row<Count>(box.begin[NDim - 1], box.end[NDim - 1], AlongRow{own, index}), mine);
    }
    sums.flush(mine);
  }
};

/// A single sum does so little with a site that it needs more loads in flight.
template <int Count>
inline constexpr int column_group = Count == 1 ? 8 : 4;

/// Marks terms that also write to their site, and so must be evaluated exactly once.
struct WritesSites {};

/// For GPUs: each lane takes `column_group` places in a row, evenly spread, and marches `depth` steps
/// along axis 0. In one dimension it strides instead.
template <int Count, int NDim, typename Terms>
struct SumByColumns {
  Terms terms_at;
  Box<NDim> box;
  ExactSink sink;
  int lanes;
  std::int64_t depth;

  /// The first of each lane's places.
  KOKKOS_FORCEINLINE_FUNCTION Box<NDim> leaders() const {
    Box<NDim> part = box;
    part.end[NDim - 1] = box.begin[NDim - 1] + divide_up(box.extent(NDim - 1), column_group<Count>);
    return part;
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<double, Count> group_at(Index<NDim> site, std::int64_t spacing) const {
    const std::int64_t first = site[NDim - 1];
    Array<double, Count> total = terms_at(site);
    TEMPLAT_UNROLL
    for (int member = 1; member < (NDim == 1 ? 1 : column_group<Count>); ++member) {
      // A place past the end is read all the same, elsewhere, so that no branch holds up the loads.
      const bool inside = first + member * spacing < box.end[NDim - 1];
      if (std::is_base_of_v<WritesSites, Terms> && !inside) break;
      site[NDim - 1] = inside ? first + member * spacing : first;
      const Array<double, Count> terms = terms_at(site);
      TEMPLAT_UNROLL
      for (int k = 0; k < Count; ++k) total[k] += inside ? terms[k] : 0;
    }
    return total;
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t columns() const {
    return NDim == 1 ? lanes : leaders().size() / box.extent(0);
  }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t step() const { return NDim == 1 ? lanes : 1; }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t teams_across() const { return divide_up(columns(), lanes); }
  [[nodiscard]] std::int64_t teams() const { return teams_across() * divide_up(box.extent(0), depth * step()); }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const ExactSink mine = sink.for_worker(team.league_rank());
    const std::int64_t first = box.begin[0] + team.league_rank() / teams_across() * depth * step();
    const std::int64_t last = smaller(first + depth * step(), box.end[0]);
    RunningSums<Count> sums;
    for (int lane = team.team_rank(); lane < lanes; lane += team.team_size()) {
      const std::int64_t column = team.league_rank() % teams_across() * lanes + lane;
      if (column >= columns()) break;
      Index<NDim> site{};
      if constexpr (NDim > 1) unflatten<1, NDim>(column, leaders(), site);
      const std::int64_t spacing = leaders().extent(NDim - 1);
      for (site[0] = first + (NDim == 1 ? lane : 0); site[0] < last; site[0] += step())
        sums.add(group_at(site, spacing), mine);
    }
    sums.flush(team, mine);
  }
};

/// Launches `teams` teams of a kernel that ends with RunningSums<Count>::flush(team, ...).
template <int Count, typename Bounds = Kokkos::LaunchBounds<>, typename Kernel>
void launch_summing_teams(const std::string& label, std::int64_t teams, int lanes, const Kernel& kernel) {
  using Policy = Kokkos::TeamPolicy<ExecutionSpace, Bounds>;
  int team_size = 1;
  if constexpr (on_gpu) {
    static const int most_threads = lightweight(Policy(1, 1)).team_size_max(kernel, Kokkos::ParallelForTag());
    team_size = smaller(lanes, most_threads);
  }
  Policy policy(static_cast<int>(teams), team_size);
  policy.set_scratch_size(0, Kokkos::PerTeam(RunningSums<Count>::scratch_bytes(team_size)));
  Kokkos::parallel_for(label, lightweight(policy), kernel);
}

/// The launch of SumByColumns. No result depends on it.
struct ColumnTile {
  std::int64_t depth = 32;
  int lanes = 128;
};

/// Deposits terms_at(index), an Array<double, Count>, for every index of `box`.
template <int Count, bool ByColumns = on_gpu, int NDim, typename Terms>
void add_over_sites(const std::string& label, const Box<NDim>& box, const Terms& terms_at, const ExactSink& sink,
                    [[maybe_unused]] const ColumnTile& tile = {}) {
  if (box.size() == 0) return;
  if constexpr (ByColumns) {
    const SumByColumns<Count, NDim, Terms> kernel{terms_at, box, sink, tile.lanes, tile.depth};
    launch_summing_teams<Count>(label, kernel.teams(), kernel.lanes, kernel);
  } else {
    const std::int64_t workers = concurrency();
    Kokkos::parallel_for(label, RangePolicy(0, workers), SumByRows<Count, NDim, Terms>{terms_at, box, sink, workers});
  }
}

}  // namespace templat::detail
