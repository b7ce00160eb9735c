#include "templat/tuning/launch_plans.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "templat/parallel/policies.hpp"

namespace templat::detail {
namespace {

constexpr std::int64_t warp = 32;
constexpr std::int64_t largest_block = 256;  // Any kernel can have this many threads, whatever its registers.
constexpr std::int64_t deepest_march = 256;
/// The share of a last-level cache that a core can count on.
constexpr std::int64_t cache_bytes = 2 << 20;

enum Kind { mdrange, mdrange_reversed, team, rows, columns, march, rimmed };

const Choices& remembered(Kind kind, const Tile& shape, const std::function<Choices()>& make) {
  static std::map<std::pair<Kind, Tile>, Choices> plans;
  const auto found = plans.find({kind, shape});
  return found != plans.end() ? found->second : plans.emplace(std::pair{kind, shape}, make()).first->second;
}

/// Blocks of whole warps. Registers rarely let more than `share` of the threads be resident.
TileProblem for_blocks(std::vector<TileAxis> axes, double share, double cost_per_tile, double cost_per_thread) {
  return {.axes = std::move(axes),
          .most_threads = largest_block,
          .thread_multiple = on_gpu ? warp : 1,
          .powers_of_two = true,
          .resident_threads = static_cast<std::int64_t>(share * concurrency()),
          .cost_per_tile = cost_per_tile,
          .cost_per_thread = cost_per_thread};
}

/// The contiguous axis. Each run along it wastes part of a cache line at either end, and short ones are not tried.
TileAxis contiguous(std::int64_t extent, double halo = 4) {
  return {.extent = extent, .multiple = extent >= 16 ? 8 : 1, .halo = halo};
}

/// The time that the multiprocessor with the most teams takes, in sites.
double cost_of(const RimmedProblem& problem, const Tile& tile) {
  constexpr std::int64_t threads_of_multiprocessor = 2048;
  constexpr std::int64_t cost_of_barrier = 96;
  constexpr std::int64_t cost_of_row = 4;  // Each wastes part of a cache line at either end.
  const std::int64_t multiprocessors = divide_up(concurrency(), threads_of_multiprocessor);
  std::int64_t teams = 1;
  for (int d = 0; d < 3; ++d) teams *= divide_up(problem.shape[d], tile[d]);
  // Short marches keep neighbouring teams in step, so that they find each other's rims in the cache.
  return static_cast<double>(divide_up(teams, multiprocessors) * (tile[0] + 2 * problem.rim + 1) *
                             (problem.sites_of(tile[1], tile[2] + cost_of_row) + cost_of_barrier)) *
         (1 + 1.5e-3 * static_cast<double>(tile[0]));
}

}  // namespace

const Choices& mdrange_tiles(const Tile& extents, bool reversed) {
  return remembered(reversed ? mdrange_reversed : mdrange, extents, [&] {
    std::vector<TileAxis> axes;
    const std::size_t last = extents.size() - 1;
    for (std::size_t d = 0; d < last; ++d)
      axes.push_back({.extent = extents[d], .largest = last > 3 ? 4 : 32, .halo = 0.02});
    axes.push_back(contiguous(extents[last]));
    if (last >= 2 && !reversed) axes[last].largest = last == 5 ? 16 : deepest_block;
    TileProblem problem = for_blocks(axes, 0.5, 64, 0);
    if (!on_gpu) problem.most_threads = 1 << 14;
    return Choices::of_tiles("tile", rank_tiles(problem));
  });
}

const Choices& occupancies() {
  static const Choices choices = [] {
    std::vector<std::int64_t> percent{100};
    if (on_gpu) percent.insert(percent.end(), {50, 25});
    if (on_gpu && has_automatic_occupancy) percent.push_back(automatic_occupancy);
    return Choices::of_sizes("occupancy", percent);
  }();
  return choices;
}

const Choices& team_tiles(const Tile& planes_rows_sites) {
  return remembered(team, planes_rows_sites, [&] {
    TileAxis vector = contiguous(planes_rows_sites[2]);
    vector.largest = warp;
    return Choices::of_tiles(
        "tile",
        rank_tiles(for_blocks({{.extent = planes_rows_sites[0], .largest = deepest_march, .looped = true, .halo = 0.2},
                               {.extent = planes_rows_sites[1], .halo = 0.1},
                               vector},
                              0.5, 64, 0.5)));
  });
}

const Choices& row_blocks(std::int64_t rows_in_plane, std::int64_t bytes_per_row) {
  return remembered(rows, {rows_in_plane, bytes_per_row}, [&] {
    TileProblem problem{
        .axes = {{.extent = rows_in_plane, .looped = true, .halo = 1}}, .powers_of_two = true, .resident_threads = 0};
    std::vector<Tile> blocks = rank_tiles(problem);
    // The default fits the cache. Larger blocks stay candidates, since caches differ.
    std::stable_partition(blocks.begin(), blocks.end(), [&](const Tile& block) {
      return block[0] <= larger<std::int64_t>(cache_bytes / bytes_per_row, 8);
    });
    return Choices::of_tiles("rows", blocks);
  });
}

const Choices& column_tiles(std::int64_t planes, std::int64_t columns_in_plane) {
  return remembered(columns, {planes, columns_in_plane}, [&] {
    // A kernel with many sums takes so many registers that only one larger team would fit on a multiprocessor.
    return Choices::of_tiles("tile",
                             rank_tiles(for_blocks({{.extent = planes, .largest = deepest_march, .looped = true},
                                                    {.extent = columns_in_plane, .largest = 128}},
                                                   0.25, 256, 2)));
  });
}

const Choices& march_tiles(const Tile& planes_rows_lanes, std::int64_t most_lanes) {
  return remembered(march, planes_rows_lanes, [&] {
    // The planes beyond a march come from memory, and the rows beside a tile mostly from cache.
    TileProblem problem =
        for_blocks({{.extent = planes_rows_lanes[0], .largest = deepest_march, .looped = true, .halo = 0.5},
                    {.extent = planes_rows_lanes[1], .halo = 0.04},
                    contiguous(planes_rows_lanes[2], 0.3)},
                   0.25, 64, 1);
    problem.most_threads = most_lanes;
    return Choices::of_tiles("tile", rank_tiles(problem));
  });
}

const Choices& rimmed_tiles(const RimmedProblem& problem) {
  const Tile& shape = problem.shape;
  return remembered(rimmed, {shape[0], shape[1], shape[2], problem.rim, problem.most_own_sites, problem.most_sites},
                    [&] {
                      std::vector<Tile> tiles;
                      for (std::int64_t width = 4; width == 4 || width < 2 * shape[2]; width *= 2) {
                        std::int64_t most_rows = std::min(shape[1], problem.most_own_sites / width);
                        while (most_rows > 0 && problem.sites_of(most_rows, width) > problem.most_sites) --most_rows;
                        for (std::int64_t count = 1; count <= most_rows; ++count)
                          if (count + 1 >= most_rows || (count & (count - 1)) == 0)
                            for (std::int64_t planes = 4;
                                 planes == 4 || planes < std::min(2 * shape[0], 2 * deepest_march); planes *= 2)
                              tiles.push_back({planes, count, width});
                      }
                      std::stable_sort(tiles.begin(), tiles.end(), [&](const Tile& one, const Tile& other) {
                        return cost_of(problem, one) < cost_of(problem, other);
                      });
                      constexpr std::size_t most_candidates = 50;
                      tiles.resize(std::min(tiles.size(), most_candidates));
                      return Choices::of_tiles("rimmed", tiles);
                    });
}

}  // namespace templat::detail
