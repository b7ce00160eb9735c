#include "templat/tuning/tile_planner.hpp"

#include <random>

#include "support.hpp"

namespace templat::test {
namespace {

/// The documented cost of a tile, or infinity if it breaks a constraint.
double cost_by_hand(const TileProblem& problem, const Tile& tile) {
  std::int64_t threads = 1;
  std::int64_t tiles = 1;
  std::int64_t bytes = problem.bytes_per_site;
  double sites = 1;
  for (std::size_t d = 0; d < tile.size(); ++d) {
    const TileAxis& axis = problem.axes[d];
    const std::int64_t along = (axis.extent + tile[d] - 1) / tile[d];
    if (tile[d] % axis.multiple != 0 || tile[d] > axis.largest || along > axis.most_tiles) return HUGE_VAL;
    if (problem.powers_of_two && (tile[d] & (tile[d] - 1)) != 0) return HUGE_VAL;
    const std::int64_t unit = axis.multiple * (axis.looped ? 1 : problem.thread_multiple);
    const std::int64_t cover = (axis.extent + unit - 1) / unit * unit;
    if (problem.powers_of_two ? tile[d] >= 2 * cover : tile[d] > cover) return HUGE_VAL;
    threads *= axis.looped ? 1 : tile[d];
    tiles *= along;
    bytes *= tile[d] + 2 * std::lround(std::ceil(axis.halo));
    sites *= tile[d] + 2 * axis.halo;
  }
  if (threads > problem.most_threads || threads % problem.thread_multiple != 0 || bytes > problem.most_bytes)
    return HUGE_VAL;
  return (tiles + 1.0 * problem.resident_threads / threads) *
         (sites + problem.cost_per_tile + problem.cost_per_thread * threads);
}

TileProblem random_problem(std::mt19937& random) {
  const auto one_of = [&](std::vector<std::int64_t> values) { return values[random() % values.size()]; };
  TileProblem problem{.most_threads = one_of({16, 64, 200, no_limit}),
                      .thread_multiple = one_of({1, 1, 4, 8}),
                      .bytes_per_site = 8,
                      .most_bytes = one_of({600, 5000, no_limit}),
                      .powers_of_two = one_of({0, 0, 1}) == 1,
                      .resident_threads = one_of({0, 4, 256}),
                      .cost_per_tile = 1.0 * one_of({0, 30}),
                      .cost_per_thread = 1.0 * one_of({0, 2})};
  for (std::int64_t d = one_of({1, 2, 3}); d > 0; --d)
    problem.axes.push_back({.extent = 1 + static_cast<std::int64_t>(random() % 25),
                            .multiple = one_of({1, 1, 2, 3, 4}),
                            .largest = one_of({3, 12, 32}),
                            .most_tiles = one_of({4, no_limit, no_limit}),
                            .looped = one_of({0, 1}) == 1,
                            .halo = 0.5 * one_of({0, 1, 2})});
  return problem;
}

}  // namespace

TEST_SUITE("long") {
  TEST_CASE("the planner finds the cost that brute force does, and its tiles cover each site once") {
    std::mt19937 random(11);
    int solved = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      CAPTURE(trial);
      const TileProblem problem = random_problem(random);
      double least = HUGE_VAL;
      Tile tile(problem.axes.size());
      for (std::int64_t all = 0; all < std::int64_t{1} << (5 * tile.size()); ++all) {
        for (std::size_t d = 0; d < tile.size(); ++d) tile[d] = 1 + (all >> (5 * d) & 31);
        least = std::min(least, cost_by_hand(problem, tile));
      }
      if (least == HUGE_VAL) {
        CHECK(error_of([&] { plan_tiles(problem); }).starts_with("No tile fits"));
        continue;
      }
      ++solved;
      const TilePlan plan = plan_tiles(problem);
      CHECK(plan.cost == near(least, 1e-12));
      CHECK(cost_by_hand(problem, plan.tile) == near(least, 1e-12));
      for (std::size_t d = 0; d < tile.size(); ++d) {
        std::vector<int> visits(problem.axes[d].extent);
        for (const std::int64_t offset : plan.offsets[d])
          for (std::int64_t i = offset; i < std::min(offset + plan.tile[d], std::ssize(visits)); ++i) ++visits[i];
        CHECK(visits == std::vector(visits.size(), 1));
      }
    }
    CHECK(solved > 300);
  }

  TEST_CASE("the planner says which constraint cannot be met") {
    const auto problem_with = [](const TileProblem& problem) { return error_of([&] { plan_tiles(problem); }); };
    CHECK(contains(problem_with({.axes = {{.extent = 99, .multiple = 16, .largest = 8}}}), "the multiple 16 is above"));
    CHECK(contains(problem_with({.axes = {{.extent = 1 << 23, .largest = 64, .most_tiles = 65535}}}),
                   "the grid limit of 65535"));
    CHECK(contains(problem_with({.axes = {{99, 16}, {99, 16}}, .most_threads = 128}), "256 threads"));
    CHECK(contains(problem_with({.axes = {{99, 16}}, .bytes_per_site = 8, .most_bytes = 100}), "128 bytes"));
    CHECK(contains(problem_with({.axes = {{99, 1, 5}}, .thread_multiple = 32}), "a multiple of 32 threads"));
    CHECK(plan_tiles({.axes = {{.extent = 131072, .largest = 64, .most_tiles = 65535}}, .resident_threads = 0}).tile ==
          Tile{4});
  }
}

}  // namespace templat::test
