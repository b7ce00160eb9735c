#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace templat {

inline constexpr std::int64_t no_limit = std::numeric_limits<std::int64_t>::max();

struct TileAxis {
  std::int64_t extent = 1;
  /// The tile's extent is a multiple of this, and at most `largest`.
  std::int64_t multiple = 1;
  std::int64_t largest = no_limit;
  /// The grid's limit along this axis.
  std::int64_t most_tiles = no_limit;
  /// Whether each thread loops along this axis. Otherwise each site along it takes a thread.
  bool looped = false;
  /// The layers that a tile reads on each side, each weighted by what it costs beside one of its own.
  double halo = 0;
};

/// How to cut a box into equal tiles. A tile costs its sites, those past the box's end and its halo included,
/// plus its overheads. A launch costs that times the number of tiles plus the number that run at once, which
/// stands for the idle machine while the last ones finish. No tile is longer than it takes to cover its axis with
/// whole multiples, of sites and of threads.
struct TileProblem {
  std::vector<TileAxis> axes;
  std::int64_t most_threads = no_limit;
  /// A tile's threads are a multiple of this, such as the warp.
  std::int64_t thread_multiple = 1;
  /// Shared memory or cache: a tile takes `bytes_per_site` for each of its sites and of its whole halo layers.
  std::int64_t bytes_per_site = 0;
  std::int64_t most_bytes = no_limit;
  bool powers_of_two = false;

  std::int64_t resident_threads = 1;
  // In sites.
  double cost_per_tile = 0;
  double cost_per_thread = 0;
};

using Tile = std::vector<std::int64_t>;

struct TilePlan {
  Tile tile;
  /// Where the tiles start along each axis. The last may be cut short.
  std::vector<std::vector<std::int64_t>> offsets;
  double cost;
};

/// The tile of least cost. Throws an InputError that names the constraint which cannot be met.
TilePlan plan_tiles(const TileProblem& problem);

/// The tiles that meet the constraints, cheapest first, without those that merely overhang more than another.
std::vector<Tile> rank_tiles(const TileProblem& problem);

}  // namespace templat
