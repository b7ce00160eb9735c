#include "templat/lattice/flux_sweep.hpp"

namespace templat::detail {

const Choices& flux_tiles(const SweepGrid& grid, bool marches) {
  // No tile of a GPU has more sites in a plane, or in its rim, than a team has lanes.
  static const Choices of_cubes =
      Choices::of_tiles("tile", {{32, 8, 32}, {64, 8, 32}, {16, 8, 32}, {8, 8, 32}, {32, 16, 16}, {64, 16, 16}});
  static const Choices of_planes =
      Choices::of_tiles("tile", {{32, 1, 128}, {16, 1, 128}, {64, 1, 128}, {32, 1, 256}, {64, 1, 256}, {16, 1, 64}});
  static const Choices of_lines = Choices::of_tiles("tile", {{8, 1, 1}, {32, 1, 1}});
  static const Choices of_rows = Choices::of_sizes("rows", {16, 8, 32, 64});
  return !marches ? of_rows : grid.step(1) != 0 ? of_cubes : grid.step(2) != 0 ? of_planes : of_lines;
}

}  // namespace templat::detail
