#pragma once

// Which rows each stage of a pipeline takes, on which thread, and when. A stage leaves out a rim of a tile that is as
// wide as its lag. The seams between two tiles, and then the corners between four, grow by as much from stage to stage.

#include "templat/lattice/row_pipeline.hpp"

namespace templat::detail {

/// A stage, and the rows on which one thread is to run it.
struct RowJob {
  const RowStage* stage;
  Box<3> rows;
  std::int64_t lag = 0;
};

/// What one thread does in one pass.
using RowPiece = std::vector<RowJob>;
/// Pieces that do not wait for each other.
using RowRound = std::vector<RowPiece>;

struct RowSchedule {
  int layers;  ///< Of ghosts, that the stages read.
  std::vector<RowRound> before_exchange;
  std::vector<RowRound> during_exchange;
  std::vector<RowRound> after_exchange;
};

RowSchedule schedule_rows(const SweepGrid& grid, const Box<3>& box, const std::vector<RowStage>& stages, bool exchanges,
                          int workers);

}  // namespace templat::detail
