#include <fstream>

#include "parallel/visits.hpp"
#include "templat/tuning/cache.hpp"
#include "templat/tuning/launchers.hpp"

namespace templat::test {
namespace {

using namespace detail;

/// A nest of two levels. Returns what it chose.
std::string launch(const std::string& problem, const std::vector<std::int64_t>& sizes = {4, 2, 8}) {
  const Communicator ranks;
  std::string chosen;
  TuningContext context("nest", problem, ranks);
  fastest_of(context, {{"flat", [&](TuningContext&) { chosen = "flat"; }},
                       {"deep", [&](TuningContext&) {
                          TuningContext inner("inner", "");
                          chosen = concat("deep ", inner.request_size(Choices::of_sizes("size", sizes)));
                        }}});
  return chosen;
}

/// From a fresh start, and checks that all ranks agree throughout.
int launches_until_tuned(const std::string& problem) {
  restart_tuning(Retune::from_cache);
  int launches = 0;
  do {
    const std::string own = launch(problem);
    std::string roots = own;
    Communicator().broadcast(roots);
    CHECK(own == roots);
  } while (++launches < 1000 && tuning_in_progress());
  return launches;
}

void replace_cache(const std::string& bytes) {
  Communicator().barrier();
  Communicator().on_root([&] { std::ofstream(tuning_cache_path()) << bytes; });
}

template <int NDim>
void check_every_choice(const Index<NDim>& extents, std::size_t stride) {
  Box<NDim> box{{}, extents};
  for (int d = 0; d < NDim; ++d) box.begin[d] = extents[d] > 2 ? 1 : 0;
  const Tile shape = extents_of(box);
  const AddOne<NDim> add{make_view<int>("visits", extents)};
  std::vector<std::pair<std::string, Choices>> variants{{"team", team_tiles(as_planes_rows_sites(shape))}};
  for (const std::string name : {"mdrange", "mdrange_reversed"}) {
    variants.emplace_back(name, occupancies());
    if (NDim > 1) variants.emplace_back(name, mdrange_tiles(shape, name != "mdrange"));
  }
  if (!on_gpu && NDim > 1) variants.emplace_back("rows", row_blocks(as_planes_rows_sites(shape)[1], 1));
  int launches = 0;
  for (const auto& [name, choices] : variants) {
    CAPTURE(extents[0]);
    for (std::size_t i = 0; i < choices.labels().size(); i += stride, ++launches) {
      pin_tuning("visit", concat("variant=", name, " ", name, ".", choices.variable(), "=", choices.labels()[i]));
      tuned_for_each_index("visit", box, add);
      CHECK(unused_pins().empty());
      remove_pins();
    }
    CHECK(miscounted(add.visits, box, launches) == 0);
  }
}

}  // namespace

TEST_CASE("a search ends, all ranks follow it, and its result is found again in the cache") {
  CHECK(launch("first") == "flat");
  const int searching = launches_until_tuned("first");
  CHECK((10 < searching && searching < 1000));
  const std::string best = launch("first");
  CHECK(launches_until_tuned("first") == 1);
  CHECK(launch("first") == best);
  CHECK(launches_until_tuned("second") > 10);
}

TEST_CASE("a damaged, stale or unwritable cache costs only time") {
  launches_until_tuned("cached");
  Communicator().barrier();
  const std::string good = contents(tuning_cache_path());
  const std::size_t choice = good.find("variant=", good.find("nest | cached"));
  for (const std::string& bad : {std::string("\xff\0 => \n", 7), good.substr(0, choice + 9), "# another build\n" + good,
                                 std::string(good).replace(choice, 12, "variant=gone")}) {
    replace_cache(bad);
    CHECK(launches_until_tuned("cached") > 10);
    CHECK(launches_until_tuned("cached") == 1);
  }
  const std::string directory = std::getenv("TEMPLAT_CACHE");
  setenv("TEMPLAT_CACHE", (tuning_cache_path() + "/below a file").c_str(), 1);
  CHECK(launches_until_tuned("cached") > 10);
  CHECK(launches_until_tuned("cached") > 10);
  setenv("TEMPLAT_CACHE", directory.c_str(), 1);
}

TEST_CASE("jobs that write the cache at the same time leave it whole") {
  const Setting setting{{"tile", "1x2"}};
  cache_setting("steady", setting, "");
  Communicator().barrier();
  for (int round = 0; round < 30; ++round) {
    CHECK(cache_setting(concat("job ", Communicator().rank(), " ", round), setting, ""));
    CHECK(cached_setting("steady") == setting);
  }
  Communicator().barrier();
}

TEST_CASE("choices can be pinned, and tuning turned off") {
  pin_tuning("nest", "variant=deep deep.inner.size=8");
  CHECK(launch("pinned") == "deep 8");
  CHECK(contains(error_of([] { launch("pinned", {1, 3}); }), "Pin one of 1 3."));
  pin_tuning("nest", "variant=deep");
  CHECK(launch("pinned") == "deep 4");
  pin_tuning("nest", "");
  set_tuning(false);
  CHECK(launches_until_tuned("off") == 1);
  CHECK(launch("off") == "flat");
  set_tuning(true);
}

#ifdef KOKKOS_ENABLE_TUNING
TEST_CASE("an outside tool can make the choices") {
  namespace tools = Kokkos::Tools::Experimental;
  tools::set_request_output_values_callback(
      [](std::size_t, std::size_t, const tools::VariableValue*, std::size_t, tools::VariableValue* values) {
        values[0].value.int_value = static_cast<std::int64_t>(values[0].metadata->candidates.set.size) - 1;
      });
  CHECK(launch("tool") == "deep 8");
  tools::set_request_output_values_callback(nullptr);
}
#endif

TEST_SUITE("long") {
  TEST_CASE("every launch that the tuner can choose visits each site once") {
    check_every_choice<1>({1001}, 1);
    check_every_choice<2>({34, 301}, 1);
    check_every_choice<3>({12, 34, 131}, 1);
    check_every_choice<4>({6, 3, 8, 70}, 1);
    // Over 65535 tiles along each axis in turn. The long last axis would also be too deep a block.
    check_every_choice<3>({140001, 2, 2}, 1);
    check_every_choice<3>({2, 140001, 2}, 1);
    check_every_choice<3>({2, 2, 600001}, 3);
  }
}

}  // namespace templat::test
