// What passes between the ranks during a run.

#include "laboratory.hpp"
#include "mpi_spy.hpp"
#include "templat/lattice/halo_plan.hpp"
#include "templat/lattice/transport_choice.hpp"

namespace templat::test {
namespace {

struct Traffic {
  int collectives;
  int requests_made;
};

/// Of 18 steps in the middle of a run that listens for signals, and has a wall time.
Traffic traffic_of(const std::string& model, const std::string& words) {
  std::vector<MpiSpy> seen;
  const std::string quiet = "N=8;baseSeed=1;dt=1e-4;tOutputFreq=1;tOutputInfreq=1;maxWallTime=10h;";
  Simulation simulation(model, detail::split(quiet + words, ";"),
                        {.on_warning = [](const std::string& /*line*/) {},
                         .after_step = [&](const Simulation& /*own*/) { seen.push_back(mpi_spy()); },
                         .stop_reason = [] { return std::string(); }});
  simulation.step(30);
  return {seen[28].collectives - seen[10].collectives, seen[28].requests_made - seen[10].requests_made};
}

struct Outcome {
  std::map<std::string, std::map<std::string, double>> averages;
  std::map<std::string, std::map<std::string, std::vector<double>>> spectra;
  std::vector<std::string> warnings;
  std::string halo_transport;
  std::string fft_transport;
};

/// The waves' halo travels beside the matter's, and several fields share the pipeline of the FFT.
Outcome outcome_of(const std::string& checkpoint, const std::string& pin, const Communicator& ranks) {
  Simulation simulation =
      Simulation::resume(checkpoint, pin.empty() ? std::vector<std::string>() : std::vector{"tuningPin=" + pin},
                         {.ranks = ranks, .on_warning = [](const std::string& /*line*/) {}});
  simulation.step(4);
  const auto& halo = detail::HaloPlans::of(*simulation.lattice().decomposition()).transport();
  return {simulation.measure(), simulation.spectra(), simulation.warnings(), halo ? halo->name() : "",
          simulation.run().matter().bench().transform.transport().name()};
}

std::string saved_start(const Scratch& out) {
  Simulation("lphi4", detail::split("N=9;lambda=1e-3;baseSeed=1;withGWs=true", ";"),
             {.on_warning = [](const std::string& /*line*/) {}})
      .save(out.path("start.h5"));
  return out.path("start.h5");
}

void check_same_results(const Outcome& found, const Outcome& expected) {
  CHECK(found.averages == expected.averages);
  for (const auto& [name, columns] : expected.spectra)
    for (const auto& [column, values] : columns)
      CHECK(relative_difference(found.spectra.at(name).at(column), values) <= (on_gpu ? 1e-12 : 0));
}

}  // namespace

TEST_CASE("a step or a stage makes one all-reduce, and with a given expansion only every ninth step does") {
  if (Communicator().size() == 1) return;
  struct Setting {
    std::string model;
    std::string words;
    int in_a_step;  ///< 0 for a given expansion.
  };
  const std::string given = "fixedBackground=true;H0=1e12;";
  for (const auto& setting : std::vector<Setting>{{"lphi4", "", 1},
                                                  {"lphi4", "evolver=VV4;withGWs=true", 3},
                                                  {"lphi4", "evolver=PV2", 1},
                                                  {"lphi4", "evolver=RK2;heatWay=kernel", 2},
                                                  {"lphi4", "partnerCoupling=1;withGWs=true", 1},
                                                  {"lphi4", "friction.chi=1;bath=true", 1},
                                                  {"lphi4U1", "withGWs=true", 1},
                                                  {"lphi4", "friction.chi=1;bath=true;laplacianOrder=4", 1},
                                                  {"NMC_lphi4", "evolver=RK2", 2},
                                                  // Friction that cannot share the sums of a stage adds its own.
                                                  {"lphi4", "evolver=RK2;friction.chi=1", 3},
                                                  {"lphi4", "friction.chi=3*H", 3},
                                                  {"lphi4", "expansion=false", 0},
                                                  {"lphi4", given + "evolver=VV4;withGWs=true", 0},
                                                  {"lphi4", given + "evolver=RK2", 0},
                                                  {"lphi4", given + "partnerCoupling=1", 0},
                                                  {"lphi4", given + "friction.chi=1", 0},
                                                  {"lphi4", given + "friction.chi=1;bath=true", 0},
                                                  {"lphi4", given + "friction.chi=1;bath=true;evolver=RK2", 0},
                                                  {"lphi4", given + "friction.chi=1;laplacianOrder=4", 0}}) {
    CAPTURE(setting.model);
    CAPTURE(setting.words);
    const Traffic traffic = traffic_of(setting.model, setting.words);
    CHECK(traffic.collectives == (setting.in_a_step == 0 ? 2 : 18 * setting.in_a_step));
    CHECK(traffic.requests_made == 0);
  }
}

TEST_CASE("every transport gives the bits of one rank, also between nodes") {
  const SmallTransfers chunks(300);
  const Scratch out;
  const std::string start = saved_start(out);
  const Outcome expected = outcome_of(start, "", alone());
  std::vector groups{Communicator()};
  if (Communicator().size() > 2) {
    mpi_spy().ranks_on_node = 2;
    CHECK(detail::Nodes::of(groups.emplace_back(reordered_ranks(-1, -1))).count() == 2);
    mpi_spy().ranks_on_node = 0;
  }
  for (const Communicator& ranks : groups) {
    std::optional<Outcome> first;
    for (const std::string& name : detail::split(detail::transport_names(), " ")) {
      CAPTURE(name);
      const Outcome found = outcome_of(start, "mpi:transport=" + name, ranks);
      check_same_results(found, expected);
      if (!first) first = found;
      CHECK(found.spectra == first->spectra);
      if (ranks.size() > 1) CHECK(std::vector{found.halo_transport, found.fft_transport} == std::vector{name, name});
    }
  }
  CHECK(contains(error_of([&] { outcome_of(start, "mpi:transport=pigeon", Communicator()); }), " staged"));
}

TEST_CASE("a transport that fails its start-up test is dropped with a warning, or refused if it is pinned") {
  if (Communicator().size() == 1 || !detail::can_share_memory) return;
  const Scratch out;
  const std::string start = saved_start(out);
  const Communicator ranks = reordered_ranks(1, 1);
  mpi_spy().spoils_shared_memory = true;
  const Outcome found = outcome_of(start, "", ranks);
  mpi_spy().spoils_shared_memory = false;
  CHECK(contains(detail::join(found.warnings, "\n"), "the transport direct has failed its start-up test"));
  CHECK(found.halo_transport == "staged");
  check_same_results(found, outcome_of(start, "", alone()));
  CHECK(contains(error_of([&] { outcome_of(start, "mpi:transport=direct", ranks); }), "Remove the pin"));
}

}  // namespace templat::test
