#include "templat/lattice/row_pipeline.hpp"

#include <algorithm>
#include <span>

#include "templat/tuning/launch_plans.hpp"

namespace templat::detail {
namespace {

class GrowingMemory {
 public:
  std::byte* at_least(std::size_t bytes) {
    if (bytes > lines_.size() * sizeof(CacheLine)) lines_.resize(bytes / sizeof(CacheLine) + 1);
    return reinterpret_cast<std::byte*>(lines_.data());
  }

 private:
  struct alignas(64) CacheLine {
    std::byte bytes[64];
  };

  std::vector<CacheLine> lines_;
};

/// A stage, and the rows on which one thread is to run it.
struct Job {
  const RowStage* stage;
  Box<3> rows;
  std::int64_t lag = 0;
};

/// One thread's pass over its jobs.
class RowWorker {
 public:
  RowWorker(const SweepGrid& grid, std::int64_t block, std::span<const Job> jobs)
      : grid_(grid), block_(block), jobs_(jobs), row_lag_(grid.step(1) == 0 ? 0 : 1) {
    std::size_t sums = 0;
    std::int64_t carried_bytes = 0;
    for (const Job& job : jobs) {
      sums += job.stage->sums;
      carried_bytes += (block + 1) * job.stage->carried_bytes;
    }
    sums_.resize(sums);
    terms_.resize(sums);
    thread_local GrowingMemory carried;
    carried_ = carried.at_least(carried_bytes);
  }

  /// Goes over `leading`, with each job behind that by its lag.
  void run(const Box<3>& leading, std::int64_t worker) {
    for (std::int64_t first = leading.begin[1]; first < leading.end[1]; first += block_) {
      const std::int64_t last = std::min(first + block_, leading.end[1]);
      for (std::int64_t i = leading.begin[0]; i < leading.end[0]; ++i)
        for (std::int64_t j = first; j < last; ++j)
          take_rows(i, j, j - first,
                    j + 1 < last ? grid_.strides[1] : grid_.strides[0] - (j - first) * grid_.strides[1], worker);
    }
    const RunningSum* sum = sums_.data();
    for (const Job& job : jobs_)
      for (int k = 0; k < job.stage->sums; ++k) (sum++)->flush(job.stage->sink.for_worker(worker), k);
  }

 private:
  void take_rows(std::int64_t leading_i, std::int64_t leading_j, std::int64_t in_block, std::int64_t to_next,
                 std::int64_t worker) {
    const std::int64_t next = offset_of<3>({leading_i, leading_j, 0}, grid_.strides) + to_next;
    RunningSum* sums = sums_.data();
    std::byte* carried = carried_;
    for (const auto& [stage, rows, lag] : jobs_) {
      const std::int64_t i = leading_i - lag;
      const std::int64_t j = leading_j - lag * row_lag_;
      if (holds_row(rows, i, j)) {
        const std::int64_t offset = offset_of<3>({i, j, 0}, grid_.strides);
        stage->work({.i = i,
                     .j = j,
                     .offset = offset,
                     .ahead = next - offset,
                     .plane = lag == 0 ? grid_.strides[0] : 0,
                     .carries = {{{carried + (in_block + 1) * stage->carried_bytes, i > rows.begin[0]},
                                  {carried, in_block > 0 && j > rows.begin[1]}}}},
                    terms_.data());
        for (int k = 0; k < stage->sums; ++k) sums[k].add(terms_[k], stage->sink.for_worker(worker), k);
      }
      sums += stage->sums;
      carried += (block_ + 1) * stage->carried_bytes;
    }
  }

  const SweepGrid& grid_;
  std::int64_t block_;
  std::span<const Job> jobs_;
  std::int64_t row_lag_;
  std::vector<RunningSum> sums_;
  std::vector<double> terms_;
  std::byte* carried_;
};

/// The disjoint boxes that make up `outer` without `inner`, which lies within it or is empty.
std::vector<Box<3>> rows_around(Box<3> outer, const Box<3>& inner) {
  if (inner.extent(0) <= 0 || inner.extent(1) <= 0) return {outer};
  std::vector<Box<3>> pieces;
  for (int d = 0; d < 2; ++d) {
    Box<3> low = outer;
    Box<3> high = outer;
    outer.begin[d] = low.end[d] = inner.begin[d];
    outer.end[d] = high.begin[d] = inner.end[d];
    for (const Box<3>& piece : {low, high})
      if (piece.extent(d) > 0) pieces.push_back(piece);
  }
  return pieces;
}

/// Which rows of a tile each stage takes, and when.
class RowSchedule {
 public:
  RowSchedule(const SweepGrid& grid, const std::vector<RowStage>& stages, bool exchanges)
      : grid_(grid), stages_(stages), exchanges_(exchanges), lags_(stages.size()), reaches_(stages.size() + 1) {
    for (std::size_t s = 0; s < stages.size(); ++s)
      for (std::size_t t = 0; t < s; ++t)
        lags_[s] = std::max(lags_[s], lags_[t] + std::max(stages[s].radius, stages[t].radius));
    for (std::size_t s = stages.size(); s > 0; --s) reaches_[s - 1] = reaches_[s] + stages[s - 1].radius;
  }

  [[nodiscard]] int layers() const { return reaches_[0]; }
  /// Whether the stage comes before the exchange.
  [[nodiscard]] bool leads(std::size_t s) const { return reaches_[s + 1] == layers(); }

  /// What the stage can do in the pass itself: the rows that wait for no other thread or rank.
  [[nodiscard]] Job inner(std::size_t s, Box<3> tile) const {
    const int from_ranks = leads(s) ? layers() : lags_[s] + stages_[0].radius;
    for (int d = 0; d < 2 && grid_.step(d) != 0; ++d) {
      tile.begin[d] += lags_[s];
      tile.end[d] -= lags_[s];
      if (!exchanges_ || !grid_.split[d]) continue;
      tile.begin[d] = std::max<std::int64_t>(tile.begin[d], from_ranks);
      tile.end[d] = std::min(tile.end[d], grid_.extents[d] - from_ranks);
    }
    return {&stages_[s], tile, lags_[s]};
  }

  /// The rest, with the ghosts that later stages read.
  [[nodiscard]] std::vector<Box<3>> rim(std::size_t s, const Box<3>& tile) const {
    Box<3> all = tile;
    for (int d = 0; d < 2; ++d) {
      if (!exchanges_ || !grid_.split[d] || leads(s)) continue;
      if (tile.begin[d] == 0) all.begin[d] -= reaches_[s + 1];
      if (tile.end[d] == grid_.extents[d]) all.end[d] += reaches_[s + 1];
    }
    return rows_around(all, inner(s, tile).rows);
  }

 private:
  const SweepGrid& grid_;
  const std::vector<RowStage>& stages_;
  bool exchanges_;
  std::vector<int> lags_;
  std::vector<int> reaches_;  ///< The sum of the radii from each stage on.
};

}  // namespace

std::byte* row_memory(std::size_t bytes) {
  thread_local GrowingMemory memory;
  return memory.at_least(bytes);
}

std::int64_t rows_in_block(TuningContext& tuning, const SweepGrid& grid, std::int64_t bytes_per_site) {
  return tuning.request_size(row_blocks(grid.largest[1], bytes_per_site * grid.largest[2]));
}

void sweep_rows(const std::string& label, const SweepGrid& grid, const Box<3>& box, std::int64_t block,
                const std::vector<RowStage>& stages, const RowExchange* exchange) {
  if (box.size() == 0) return;
  std::vector<Box<3>> tiles = thread_tiles(box);
  std::erase_if(tiles, [](const Box<3>& tile) { return tile.size() == 0; });
  const RowSchedule schedule(grid, stages, exchange != nullptr);
  const auto on_rims = [&](bool leading) {
    for (std::size_t s = 0; s < stages.size(); ++s) {
      const auto has_rim = [&](const Box<3>& tile) { return !schedule.rim(s, tile).empty(); };
      if (schedule.leads(s) != leading || std::none_of(tiles.begin(), tiles.end(), has_rim)) continue;
      Kokkos::parallel_for(label, HostRangePolicy(0, std::ssize(tiles)), [&](std::int64_t worker) {
        for (const Box<3>& rows : schedule.rim(s, tiles[worker])) {
          const Job job{&stages[s], rows};
          RowWorker(grid, block, {&job, 1}).run(rows, worker);
        }
      });
    }
  };

  on_rims(true);
  if (exchange != nullptr) exchange->start(schedule.layers());
  Kokkos::parallel_for(label, HostRangePolicy(0, std::ssize(tiles)), [&](std::int64_t worker) {
    std::vector<Job> jobs(stages.size());
    for (std::size_t s = 0; s < stages.size(); ++s) jobs[s] = schedule.inner(s, tiles[worker]);
    RowWorker(grid, block, jobs).run(tiles[worker], worker);
  });
  if (exchange != nullptr) exchange->finish();
  on_rims(false);
}

}  // namespace templat::detail
