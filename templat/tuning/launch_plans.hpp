#pragma once

// The candidates for each way of launching, ranked by the tile planner. Each is made once for a shape and kept.

#include "templat/tuning/choices.hpp"

namespace templat::detail {

/// MDRange tiles, in logical order. With `reversed`, the policy lists the last axis first.
const Choices& mdrange_tiles(const Tile& extents, bool reversed);
/// Desired occupancy in percent. `automatic_occupancy` stands for Kokkos::AUTO, where Kokkos has that.
const Choices& occupancies();
inline constexpr std::int64_t automatic_occupancy = 101;

/// Planes to march, team size (rows) and vector length (sites along a row).
const Choices& team_tiles(const Tile& planes_rows_sites);
/// The rows that a CPU thread takes from one plane before it goes to the next.
const Choices& row_blocks(std::int64_t rows, std::int64_t bytes_per_row);
/// Planes to march and lanes of a team, for sums.
const Choices& column_tiles(std::int64_t planes, std::int64_t columns);
/// Planes to march, and the rows and lanes of a team, for a stencil that holds its planes in registers.
const Choices& march_tiles(const Tile& planes_rows_lanes, std::int64_t most_lanes);

/// For a team that holds planes of its tile, with a rim around them, in scratch memory.
struct RimmedProblem {
  Tile shape;  ///< Planes, rows and sites in a row. With one row, there is no rim across it.
  std::int64_t rim;
  std::int64_t most_own_sites;  ///< In a plane of the tile.
  std::int64_t most_sites;      ///< The same with the rim.

  [[nodiscard]] std::int64_t sites_of(std::int64_t rows, std::int64_t width) const {
    return (shape[1] == 1 ? 1 : rows + 2 * rim) * (width + 2 * rim);
  }
  [[nodiscard]] bool has_tiles() const { return sites_of(1, 4) <= most_sites; }
};
/// Planes to march, and the rows and sites in a row, without the rim.
const Choices& rimmed_tiles(const RimmedProblem& problem);

}  // namespace templat::detail
