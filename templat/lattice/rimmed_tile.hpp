#pragma once

// A GPU team's tile with a rim around it, for kernels that pass neighbouring values through scratch memory.

#include "templat/lattice/sweep_grid.hpp"
#include "templat/parallel/scratch_team.hpp"
#include "templat/tuning/launch_plans.hpp"

namespace templat::detail {

struct RimmedTile {
  SweepGrid grid;
  Array<int, 3> begin;  ///< Of the box that the teams share.
  Array<int, 3> end;
  Array<int, 3> extents;  ///< Without the rim.
  Array<int, 3> teams;
  int rim;
  int row_rim;  ///< 0 in a lattice whose planes have one row.

  RimmedTile(const SweepGrid& its_grid, const Box<3>& box, const Tile& tile, int its_rim)
      : grid(its_grid), rim(its_rim), row_rim(grid.step(1) == 0 ? 0 : its_rim) {
    for (int d = 0; d < 3; ++d) {
      begin[d] = static_cast<int>(box.begin[d]);
      end[d] = static_cast<int>(box.end[d]);
      extents[d] = static_cast<int>(tile[d]);
      teams[d] = static_cast<int>(divide_up(box.extent(d), tile[d]));
    }
  }

  [[nodiscard]] std::int64_t team_count() const { return std::int64_t{teams[0]} * teams[1] * teams[2]; }
  // These are of one plane.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int own_sites() const { return extents[1] * extents[2]; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int pitch() const { return extents[2] + 2 * rim; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int sites() const { return (extents[1] + 2 * row_rim) * pitch(); }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int first_plane(int team) const {
    return begin[0] + team / teams[2] / teams[1] * extents[0];
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int end_plane(int team) const {
    return smaller(first_plane(team) + extents[0], end[0]);
  }
  /// The plane after one that `grid.wrapped` has given.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int next_plane(int plane) const {
    return !grid.split[0] && plane + 1 == static_cast<int>(grid.extents[0]) ? 0 : plane + 1;
  }

  struct Place {
    int j;
    int x;
    std::int64_t in_plane;  ///< The offset in the arrays.
    int in_scratch;         ///< Counted by rows, with the rim.
    int outside;            ///< How far it is from the sites that the team owns. Past the rim if nobody needs it.
  };

  /// The tile's own sites come first, then the rim's rows above and below them, and then its sides. That keeps the
  /// lanes of a warp on aligned sites, with the same work.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Place place(int team, int number) const {
    const int rows = extents[1];
    const int width = extents[2];
    const int side = number - (rows + 2 * row_rim) * width;
    int row = number / width;
    int x = number % width;
    if (side >= 0) {
      row = side / (2 * rim) - row_rim;
      x = side % (2 * rim) < rim ? side % (2 * rim) - rim : side % (2 * rim) - rim + width;
    } else if (row >= rows + row_rim) {
      row -= rows + 2 * row_rim;
    }
    const int first_j = begin[1] + team / teams[2] % teams[1] * rows;
    const int first_x = team % teams[2] * width;
    const int last_row = smaller(rows, end[1] - first_j) - 1;
    const int last_x = smaller(width, end[2] - first_x) - 1;
    // Not by max(-row, ...): CUDA 13.0 loses the sign when it joins that into one instruction with three operands.
    int outside = number < sites() ? 0 : rim + 1;
    while (outside <= rim && (row < -outside || row > last_row + outside || x < -outside || x > last_x + outside))
      ++outside;
    return {first_j + row, first_x + x, grid.wrapped(1, first_j + row) * grid.strides[1] + grid.wrapped(2, first_x + x),
            (row + row_rim) * pitch() + x + rim, outside};
  }
};

}  // namespace templat::detail
