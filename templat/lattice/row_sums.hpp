#pragma once

// Many sums over the lattice, of any number of kernels, in one pass that changes nothing. The kernels are those of
// site_sweep.hpp. Each row is given to all of them in turn while it is in the cache. It is added up in a fixed order,
// and the rows are added exactly. A kernel may also have
//   Kernel on_row(const Site& start) const, a copy that has worked out what is the same along that row.

#include "templat/lattice/site_sweep.hpp"
#include "templat/parallel/scratch_team.hpp"
#include "templat/parallel/tuple.hpp"

namespace templat::detail {

/// Kernels of one type, whose sums follow each other. If there can be several, kernel.numbered(n) gives the nth.
template <typename Kernel>
struct Several {
  Kernel kernel;
  int count = 1;

  KOKKOS_FORCEINLINE_FUNCTION Kernel operator[]([[maybe_unused]] int n) const {
    if constexpr (requires { kernel.numbered(n); })
      return kernel.numbered(n);
    else
      return kernel;
  }
};

/// One kernel with the sums of several. They share their loads, and a GPU waits for those only once.
template <typename... Kernels>
struct Joined {
  static constexpr int sums = (Kernels::sums + ...);

  Tuple<Kernels...> kernels;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Site& site) const {
    return terms_of(site, std::index_sequence_for<Kernels...>());
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    prefetch_each(offset, plane, std::index_sequence_for<Kernels...>());
  }

 private:
  template <std::size_t... Position>
  KOKKOS_FORCEINLINE_FUNCTION auto terms_of(const Site& site, std::index_sequence<Position...> /*all*/) const {
    Array<std::decay_t<decltype(get<0>(kernels)(site)[0])>, sums> terms;
    int first = 0;
    (append(terms, first, get<Position>(kernels)(site)), ...);
    return terms;
  }

  template <typename V, int Count>
  KOKKOS_FORCEINLINE_FUNCTION static void append(Array<V, sums>& terms, int& first, const Array<V, Count>& more) {
    TEMPLAT_UNROLL
    for (int k = 0; k < Count; ++k) terms[first + k] = more[k];
    first += Count;
  }

  template <std::size_t... Position>
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_each(std::int64_t offset, std::int64_t plane,
                                                 std::index_sequence<Position...> /*all*/) const {
    (get<Position>(kernels).prefetch(offset, plane), ...);
  }
};

/// For a GPU. Each row has 32 lanes, which add their sites plainly and then their totals through scratch memory.
template <typename T, typename... Kernels>
struct SumRowsInTeams {
  static constexpr int row_lanes = 32;
  static constexpr int rows = 4;
  /// The teams go through all planes for this many rows at a time, so that they find the next plane in the cache.
  static constexpr int strip = 16 * rows;
  /// With more, a kernel needs all the registers that it can get, and has enough loads in flight by itself.
  static constexpr int few_sums = 16;
  static constexpr int most_sums = std::max({Kernels::sums...});

  Tuple<Several<Kernels>...> kernels;
  SweepGrid grid;
  Box<3> box;
  ExactSink sink;

  void launch(const std::string& label) const {
    const std::size_t bytes = sizeof(double) * rows * most_sums * (row_lanes + 1);
    launch_scratch_teams<rows * row_lanes, (most_sums <= few_sums ? 4 : 2)>(
        label,
        {divide_up(divide_up(box.extent(1), strip_rows()) * strip_rows() * box.extent(0), rows), rows * row_lanes,
         bytes},
        *this);
  }

  KOKKOS_INLINE_FUNCTION void operator()(const ScratchTeam& team) const {
    sum_each(team, std::index_sequence_for<Kernels...>());
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int strip_rows() const {
    return smaller(int{strip}, static_cast<int>(box.extent(1)));
  }

  /// The start of a lane's row. It has no sites if it lies beyond the box.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Site row_of(int team, int lane) const {
    const auto planes = static_cast<unsigned>(box.extent(0));
    const auto across = static_cast<unsigned>(strip_rows());
    const auto row = static_cast<unsigned>(team * rows + lane / row_lanes);
    const std::int64_t i = box.begin[0] + row / across % planes;
    const std::int64_t j = box.begin[1] + row / across / planes * across + row % across;
    return {{i, j, 0},
            offset_of<3>({i, j, 0}, grid.strides),
            {grid.above(0, i), grid.above(1, j), 0},
            {grid.below(0, i), grid.below(1, j), 0},
            j < box.end[1] ? 1 : 0};
  }

  template <std::size_t... Kind>
  KOKKOS_FORCEINLINE_FUNCTION void sum_each(const ScratchTeam& team, std::index_sequence<Kind...> /*kinds*/) const {
    PerLane<Site> starts(team);
    for (int lane = team.first_lane(); lane < team.end_lane(); ++lane) starts[lane] = row_of(team.position, lane);
    int first_sum = 0;
    (sum(team, get<Kind>(kernels), starts, first_sum), ...);
  }

  template <typename Kernel>
  KOKKOS_FORCEINLINE_FUNCTION void sum(const ScratchTeam& team, const Several<Kernel>& several, PerLane<Site>& starts,
                                       int& first_sum) const {
    constexpr int count = Kernel::sums;
    auto* const scratch = team_scratch<double>(team);
    for (int n = 0; n < several.count; ++n, first_sum += count) {
      for (int lane = team.first_lane(); lane < team.end_lane(); ++lane) {
        const Array<double, count> totals = along_row(on_row(several[n], starts[lane]), starts[lane], lane % row_lanes);
        TEMPLAT_UNROLL
        for (int k = 0; k < count; ++k)
          scratch[(lane / row_lanes * count + k) * (row_lanes + 1) + lane % row_lanes] = totals[k];
      }
      team.team_barrier();
      for (int item = team.team_rank(); item < rows * count; item += team.team_size()) {
        Array<double, 4> parts{};
        TEMPLAT_UNROLL
        for (int lane = 0; lane < row_lanes; ++lane) parts[lane % 4] += scratch[item * (row_lanes + 1) + lane];
        sink.for_worker(team.position * rows + item / count)
            .add(first_sum + item % count, (parts[0] + parts[1]) + (parts[2] + parts[3]));
      }
      team.team_barrier();
    }
  }

  template <typename Kernel>
  KOKKOS_FORCEINLINE_FUNCTION Array<double, Kernel::sums> along_row(const Kernel& kernel, const Site& start,
                                                                    int lane) const {
    Array<double, Kernel::sums> totals{};
    const int length = start.count * static_cast<int>(box.end[2]);
    const auto last = static_cast<int>(grid.extents[2]) - 1;
    constexpr int ahead = 2 * row_lanes;
    for (int x = lane; x < length; x += row_lanes) {
      if constexpr (Prefetches<Kernel> && Kernel::sums <= few_sums)
        if (x + ahead < length) kernel.prefetch(start.offset + x + ahead, start.up[0]);
      Site site = start;
      site.index[2] = x;
      site.offset += x;
      site.up[2] = x == last ? -last : 1;
      site.down[2] = x == 0 ? last : -1;
      const auto terms = kernel(site);
      TEMPLAT_UNROLL
      for (int k = 0; k < Kernel::sums; ++k) totals[k] += first_lane_of(terms[k]);
    }
    return totals;
  }
};

/// The rows of `box` start at 0. Tests set `InTeams` to run the GPU's kernel on a CPU.
template <typename T, bool InTeams = on_gpu, typename... Kernels>
void sum_rows(const std::string& label, const SweepGrid& grid, const Box<3>& box, const ExactSink& sink,
              const Several<Kernels>&... kernels) {
  if (box.size() == 0) return;
  if constexpr (InTeams) {
    SumRowsInTeams<T, Kernels...>{tuple_of(kernels...), grid, box, sink}.launch(label);
  } else {
    std::vector<RowStage> stages;
    int first_sum = 0;
    const auto add = [&](const auto& several) {
      for (int n = 0; n < several.count; ++n)
        first_sum += stages.emplace_back(row_stage<T>(grid, several[n], sink.from(first_sum), box.end[2])).sums;
    };
    (add(kernels), ...);
    constexpr std::int64_t block = 16;
    sweep_rows(label, grid, box, block, stages);
  }
}

}  // namespace templat::detail
