#include "templat/lattice/row_pipeline.hpp"

#include <algorithm>
#include <span>

#include "templat/lattice/exchange.hpp"
#include "templat/lattice/row_schedule.hpp"
#include "templat/lattice/row_totals.hpp"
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

/// One thread's pass over its jobs.
class RowWorker {
 public:
  RowWorker(const SweepGrid& grid, std::int64_t block, std::span<const RowJob> jobs, std::int64_t worker)
      : grid_(grid), block_(block), jobs_(jobs), row_lag_(grid.step(1) == 0 ? 0 : 1) {
    std::int64_t carried_bytes = 0;
    totals_.reserve(jobs.size());
    for (const RowJob& job : jobs) {
      totals_.emplace_back(job.stage->sums, job.stage->sink.for_worker(worker));
      carried_bytes += (block + 1) * job.stage->carried_bytes;
    }
    thread_local GrowingMemory carried;
    carried_ = carried.at_least(carried_bytes);
  }

  void run() {
    const Box<3> leading = leading_rows();
    for (std::int64_t first = leading.begin[1]; first < leading.end[1]; first += block_) {
      const std::int64_t last = std::min(first + block_, leading.end[1]);
      for (std::int64_t i = leading.begin[0]; i < leading.end[0]; ++i) {
        Exchange::keep_moving();
        for (std::int64_t j = first; j < last; ++j)
          take_rows(i, j, j - first,
                    j + 1 < last ? grid_.strides[1] : grid_.strides[0] - (j - first) * grid_.strides[1]);
      }
    }
    for (RowTotals& totals : totals_) totals.flush();
  }

 private:
  /// The pass goes over these, with each job behind by its lag.
  [[nodiscard]] Box<3> leading_rows() const {
    Box<3> all;
    for (const RowJob& job : jobs_)
      for (int d = 0; d < 2; ++d) {
        const std::int64_t lag = d == 0 ? job.lag : job.lag * row_lag_;
        const bool is_first = &job == jobs_.data();
        all.begin[d] = is_first ? job.rows.begin[d] + lag : std::min(all.begin[d], job.rows.begin[d] + lag);
        all.end[d] = is_first ? job.rows.end[d] + lag : std::max(all.end[d], job.rows.end[d] + lag);
      }
    return all;
  }

  void take_rows(std::int64_t leading_i, std::int64_t leading_j, std::int64_t in_block, std::int64_t to_next) {
    const std::int64_t next = offset_of<3>({leading_i, leading_j, 0}, grid_.strides) + to_next;
    RowTotals* totals = totals_.data();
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
                    totals->next_row());
      }
      ++totals;
      carried += (block_ + 1) * stage->carried_bytes;
    }
  }

  const SweepGrid& grid_;
  std::int64_t block_;
  std::span<const RowJob> jobs_;
  std::int64_t row_lag_;
  std::vector<RowTotals> totals_;
  std::byte* carried_;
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
                const std::vector<RowStage>& stages, const RowExchange* exchange, int workers) {
  if (box.size() == 0 || stages.empty()) return;
  const RowSchedule schedule = schedule_rows(grid, box, stages, exchange != nullptr, workers);
  const auto run = [&](const std::vector<RowRound>& rounds) {
    for (const RowRound& round : rounds) {
      if (round.empty()) continue;
      Kokkos::parallel_for(label, HostRangePolicy(0, std::ssize(round)),
                           [&](std::int64_t worker) { RowWorker(grid, block, round[worker], worker).run(); });
    }
  };
  run(schedule.before_exchange);
  if (exchange != nullptr) exchange->start(schedule.layers);
  run(schedule.during_exchange);
  if (exchange != nullptr) exchange->finish();
  run(schedule.after_exchange);
}

}  // namespace templat::detail
