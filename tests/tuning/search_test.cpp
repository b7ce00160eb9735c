// The search is given made-up times, so these tests do not depend on the machine.

#include "templat/tuning/search.hpp"

#include <algorithm>
#include <random>
#include <utility>

#include "support.hpp"

namespace templat::test {
namespace {

using namespace detail;

/// Three variants. Two have a tile, whose time rises around the best one; the faster starts out behind.
struct Landscape {
  Tile best_tile;
  Choices variants = Choices::of_names("variant", {"plain", "fine", "hopeless"});
  Choices tiles = Choices::of_tiles("tile", rank_tiles({.axes = {{32, 1, 32}, {32, 1, 32}, {32, 1, 32}},
                                                        .powers_of_two = true,
                                                        .resident_threads = 0,
                                                        .cost_per_tile = 1,
                                                        .cost_per_thread = 1}));

  /// Fills in the defaults of `proposal` as a launch would, and returns its true time.
  double launch(Search& search, Setting& proposal) const {
    const Setting asked = std::exchange(proposal, {});
    const auto request = [&](const std::string& path, const Choices& choices) {
      search.learn(path, choices);
      std::size_t position = 0;
      for (const auto& [name, label] : asked)
        if (name == path)
          position = std::find(choices.labels().begin(), choices.labels().end(), label) - choices.labels().begin();
      proposal.emplace_back(path, choices.labels().at(position));
      return position;
    };
    const std::size_t variant = request("variant", variants);
    if (variant == 2) return 17;
    const Tile& tile = tiles.tiles()[request(variants.labels()[variant] + ".tile", tiles)];
    double off = 0;
    for (int d = 0; d < 3; ++d) off += std::abs(std::log2(1.0 * tile[d] / best_tile[d]));
    return variant == 0 ? 1.2 + 0.01 * off : 1 + 0.04 * off;
  }
};

}  // namespace

TEST_SUITE("long") {
  TEST_CASE("through noise, the search of a nest comes within 3% of the best in a fifth of the trials") {
    std::mt19937 random(3);
    for (int trial = 0; trial < 30; ++trial) {
      const Landscape landscape{{32 >> random() % 4, 32 >> random() % 4, 32 >> random() % 4}};
      Search search;
      while (!search.done()) {
        Setting setting = search.proposal();
        const double seconds = landscape.launch(search, setting);
        // A little jitter always, and now and then a launch that takes three times as long.
        search.report(setting, 3e-4 * seconds * (1 + 0.0002 * (random() % 100)) * (random() % 10 == 0 ? 3 : 1));
      }
      Setting best = search.proposal();
      CHECK(landscape.launch(search, best) < 1.03);
      CHECK(search.settings_in_all() == 2 * 216 + 1);
      CHECK(search.settings_tried() <= 433 / 5);
    }
  }

  TEST_CASE("an exhaustive search tries every setting once") {
    const Landscape landscape{{1, 4, 2}};
    Search search(true);
    while (!search.done()) {
      Setting setting = search.proposal();
      const double seconds = landscape.launch(search, setting);
      search.report(setting, seconds);
    }
    CHECK(search.settings_tried() == 433);
    CHECK(to_text(search.proposal()) == "variant=fine fine.tile=1x4x2");
  }
}

}  // namespace templat::test
