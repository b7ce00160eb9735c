#include "templat/tuning/tile_planner.hpp"

#include <algorithm>
#include <cmath>

#include "templat/core/errors.hpp"

namespace templat {
namespace {

constexpr std::size_t most_candidates = 5'000'000;

void require_few(std::size_t candidates) {
  if (candidates > most_candidates)
    throw InputError("Over ", most_candidates, " tiles fit. Limit the threads or the bytes, or ask for powers of two.");
}

std::int64_t tiles_along(std::int64_t extent, std::int64_t size) { return (extent - 1) / size + 1; }

double threads_of(const TileProblem& problem, const Tile& tile) {
  double threads = 1;
  for (std::size_t d = 0; d < tile.size(); ++d) threads *= problem.axes[d].looped ? 1 : static_cast<double>(tile[d]);
  return threads;
}

double bytes_of(const TileProblem& problem, const Tile& tile) {
  auto bytes = static_cast<double>(problem.bytes_per_site);
  for (std::size_t d = 0; d < tile.size(); ++d)
    bytes *= static_cast<double>(tile[d]) + 2 * std::ceil(problem.axes[d].halo);
  return bytes;
}

double cost_of(const TileProblem& problem, const Tile& tile) {
  double tiles = 1;
  double sites = 1;
  for (std::size_t d = 0; d < tile.size(); ++d) {
    tiles *= static_cast<double>(tiles_along(problem.axes[d].extent, tile[d]));
    sites *= static_cast<double>(tile[d]) + 2 * problem.axes[d].halo;
  }
  const double threads = threads_of(problem, tile);
  return (tiles + static_cast<double>(problem.resident_threads) / threads) *
         (sites + problem.cost_per_tile + problem.cost_per_thread * threads);
}

/// The sizes worth trying along one axis, increasing.
std::vector<std::int64_t> sizes_along(const TileProblem& problem, std::size_t d) {
  const TileAxis& axis = problem.axes[d];
  if (axis.extent < 1 || axis.multiple < 1 || axis.most_tiles < 1 || problem.thread_multiple < 1)
    throw InputError("No tile fits: along axis ", d, ", extents, multiples and limits must be at least 1.");
  if (axis.multiple > axis.largest)
    throw InputError("No tile fits: along axis ", d, " the multiple ", axis.multiple, " is above the largest extent ",
                     axis.largest, ".");
  // Past the whole axis a tile only gains idle threads, which may be needed to fill a warp.
  const std::int64_t unit = axis.multiple * (axis.looped ? 1 : problem.thread_multiple);
  const std::int64_t whole = tiles_along(axis.extent, unit) * unit;
  const std::int64_t largest =
      axis.looped ? axis.largest : std::min(axis.largest, std::max(problem.most_threads, axis.multiple));
  const auto next_after = [&](std::int64_t size) {
    if (problem.powers_of_two) return 2 * size;
    if (!axis.looped) return size + axis.multiple;
    // Of the sizes that give one number of tiles, the least is the cheapest.
    return tiles_along(tiles_along(axis.extent, tiles_along(axis.extent, size) - 1), unit) * unit;
  };
  std::vector<std::int64_t> sizes;
  for (std::int64_t size = problem.powers_of_two ? 1 : axis.multiple; size <= largest; size = next_after(size)) {
    if (size % axis.multiple == 0 && tiles_along(axis.extent, size) <= axis.most_tiles) sizes.push_back(size);
    if (size >= whole) break;
    require_few(sizes.size());
  }
  if (sizes.empty() && problem.powers_of_two && (axis.multiple & (axis.multiple - 1)) != 0)
    throw InputError("No tile fits: along axis ", d, " no power of two is a multiple of ", axis.multiple, ".");
  if (sizes.empty())
    throw InputError("No tile fits: along axis ", d, " the grid limit of ", axis.most_tiles, " tiles needs tiles of ",
                     tiles_along(axis.extent, axis.most_tiles), " sites, and the largest allowed is ", largest, ".");
  return sizes;
}

using Costed = std::vector<std::pair<double, Tile>>;

/// `tile` holds the least size for the axes from `d` on.
void add_candidates(const TileProblem& problem, const std::vector<Tile>& sizes, Tile tile, std::size_t d,
                    Costed& found) {
  if (d == tile.size()) {
    if (std::fmod(threads_of(problem, tile), static_cast<double>(problem.thread_multiple)) == 0)
      found.emplace_back(cost_of(problem, tile), tile);
    require_few(found.size());
    return;
  }
  for (const std::int64_t size : sizes[d]) {
    tile[d] = size;
    if (threads_of(problem, tile) > static_cast<double>(problem.most_threads) ||
        bytes_of(problem, tile) > static_cast<double>(problem.most_bytes))
      break;
    add_candidates(problem, sizes, tile, d + 1, found);
  }
}

}  // namespace

std::vector<Tile> rank_tiles(const TileProblem& problem) {
  std::vector<Tile> sizes;
  Tile least;
  for (std::size_t d = 0; d < problem.axes.size(); ++d)
    least.push_back(sizes.emplace_back(sizes_along(problem, d)).front());
  if (threads_of(problem, least) > static_cast<double>(problem.most_threads))
    throw InputError("No tile fits: the smallest has ", threads_of(problem, least), " threads, and the limit is ",
                     problem.most_threads, ".");
  if (bytes_of(problem, least) > static_cast<double>(problem.most_bytes))
    throw InputError("No tile fits: the smallest takes ", bytes_of(problem, least), " bytes, and the limit is ",
                     problem.most_bytes, ".");

  Costed found;
  add_candidates(problem, sizes, least, 0, found);
  if (found.empty())
    throw InputError("No tile fits: none within the other limits has a multiple of ", problem.thread_multiple,
                     " threads.");
  // Ties go to the first in lexical order, which is the longest along the last axis.
  std::sort(found.begin(), found.end());
  std::vector<Tile> ranked(found.size());
  std::transform(found.begin(), found.end(), ranked.begin(), [](auto& entry) { return std::move(entry.second); });
  return ranked;
}

TilePlan plan_tiles(const TileProblem& problem) {
  const Tile tile = rank_tiles(problem).front();
  TilePlan plan{tile, std::vector<Tile>(tile.size()), cost_of(problem, tile)};
  for (std::size_t d = 0; d < tile.size(); ++d)
    for (std::int64_t offset = 0; offset < problem.axes[d].extent; offset += tile[d]) plan.offsets[d].push_back(offset);
  return plan;
}

}  // namespace templat
