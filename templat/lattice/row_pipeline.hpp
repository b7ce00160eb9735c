#pragma once

// How a CPU does several things to the lattice in one pass over memory, in place. Each is a stage that works on one row
// at a time. A stage trails the ones before it by just enough planes and rows that it finds what it reads finished, and
// still in the cache. So each stage leaves out a wider rim of a thread's tile. The seams between the tiles then go
// through the same pipeline, and the rims of the whole box are done last, one stage at a time.

#include <functional>

#include "templat/lattice/sweep_grid.hpp"
#include "templat/parallel/exact_sum.hpp"
#include "templat/tuning/tuner.hpp"

namespace templat::detail {

struct SweptRow {
  /// What the stage has left for this row when it did the one before it along an axis. It leaves its own there in turn.
  struct Carry {
    std::byte* memory;
    bool is_filled;
  };

  std::int64_t i;
  std::int64_t j;
  std::int64_t offset;
  /// What is worth prefetching is `ahead` of the offset, and for an array whose neighbours are read, `plane` further.
  std::int64_t ahead;
  std::int64_t plane;
  Array<Carry, 2> carries;
};

struct RowStage {
  /// Writes the row's `sums`.
  std::function<void(const SweptRow&, double* sums)> work;
  /// How far from the row it reads what other stages change.
  int radius = 0;
  int sums = 0;
  ExactSink sink;
  std::int64_t carried_bytes = 0;  ///< Of each of a row's carries.
};

/// Fills the ghosts next to other ranks, once the stages before the first one with a radius have done the sites that
/// travel. Later stages work on as many of the ghosts as those after them read.
struct RowExchange {
  std::function<void(int layers)> start;
  std::function<void()> finish;
};

/// Aligned memory of the calling thread, for a stage to use during one row.
std::byte* row_memory(std::size_t bytes);

/// How many rows of a plane to take before the next plane, if `bytes_per_site` of each are in use at once.
std::int64_t rows_in_block(TuningContext& tuning, const SweepGrid& grid, std::int64_t bytes_per_site);

/// The result is that of one whole sweep for each stage in turn. With a radius or an exchange, `box` holds all the
/// rank's sites. They are shared out in one tile for each of the `workers`.
void sweep_rows(const std::string& label, const SweepGrid& grid, const Box<3>& box, std::int64_t block,
                const std::vector<RowStage>& stages, const RowExchange* exchange = nullptr,
                int workers = host_concurrency());

}  // namespace templat::detail
