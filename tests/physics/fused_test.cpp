// The ways of taking a step with site kernels: a CPU's pipeline, a GPU's staged kernel, and separate passes. A model
// whose name ends in _marching has the GPU's kernels on any back end.

#include "physics/coupled_words.hpp"
#include "physics/gauge_matrices.hpp"

namespace templat::test {
namespace {

using namespace detail;

struct ModelRun {
  std::string model;
  std::string words;
};

struct Route {
  std::string model_ending;
  bool has_copy = true;
  Index<3> rank_grid{};
  bool on_one_rank = false;
  bool measures = false;
  std::string pin;  ///< Of the depth.
  std::string kick_pin;
};

/// All arrays after some steps from random values, and then a.
Table state_after(const std::string& model, const std::string& words, const Route& route, int side = 9, int steps = 3) {
  const Communicator ranks = route.on_one_rank ? alone() : Communicator();
  Laboratory lab(model + route.model_ending, concat(words, ";baseSeed=1;N=", side), ranks, [&](Plan& plan) {
    plan.footprint.lattice = Lattice<3>({side, side, side}, ranks, route.rank_grid);
    if (!route.has_copy) plan.footprint.spare_bytes = 0;
    if (!route.pin.empty()) plan.footprint.ghost_width = 4;
  });
  lab.randomise(0.3);
  const TuningScope pinned(false, {{steps_kernel, route.pin}, {"general.kick", route.kick_pin}});
  for (int step = 1; step <= steps; ++step) {
    lab.evolver.step(step == steps ? Then::save : route.measures ? Then::measure : Then::go_on);
    if (route.measures && step < steps) lab.spectra();
  }
  CHECK(unused_pins().empty());
  Table arrays;
  for (const std::string& name : lab.array_names()) arrays.push_back(lab.values(name));
  arrays.push_back({lab.evolver.state().a});
  return arrays;
}

double worst_difference(const Table& found, const Table& expected) {
  double worst = 0;
  for (std::size_t array = 0; array < expected.size(); ++array)
    worst = std::max(worst, relative_difference(found.at(array), expected[array]));
  return worst;
}

/// Slabs, and pencils or slabs across the other axis.
std::vector<Index<3>> rank_grids() {
  const std::int64_t ranks = Communicator().size();
  if (ranks == 1) return {{1, 1, 1}};
  return {{ranks, 1, 1}, {ranks == 4 ? 2 : 1, ranks == 4 ? 2 : ranks, 1}};
}

const std::string in_radiation = "fixedBackground=true;omegaEoS=1/3;H0=0.3;";
const std::string all_kinds = mixed_setting + "lambda=0.1;dt=0.05;";
const std::string abelian =
    "dx=0.6;dt=0.05;kCutOff=0;gU1s=0.7;f_star=1e18;omega_star=1e18;cmplx_field_initial_norm=1e18;"
    "cmplx_momentum_initial_norm=0;";
const std::string three_scalars = "dx=0.7;dt=0.03;kCutOff=0;initial_amplitudes=1e18 0 0;";

}  // namespace

TEST_CASE("fused passes have the bits of separate ones, on any ranks and however often they are measured") {
  const std::string axion = abelian + "initial_amplitudes=0;alphaLambda_AxionU1=3;tNonLinearAxionU1=-1;";
  for (const ModelRun& run : std::vector<ModelRun>{{"abelian", abelian + "evolver=LF;withGWs=true"},
                                                   {"abelian", abelian + "evolver=RK3_3;precision=float"},
                                                   {"mixed", all_kinds + "evolver=PV4;withGWs=true;doLFforGWs=false"},
                                                   {"mixed", all_kinds + "evolver=LF"},
                                                   {"mixed", all_kinds + "evolver=RK3_3;withGWs=true"},
                                                   {"charged_axion", axion + "evolver=RK2;withGWs=true"},
                                                   {"three_fields", three_scalars + "evolver=VV4;laplacianOrder=4"},
                                                   {"three_fields", three_scalars + "evolver=RK4_5"}}) {
    const std::string& model = run.model;
    const std::string& words = run.words;
    INFO(words);
    const Table separate =
        state_after(model, words, {.model_ending = "_marching", .has_copy = false, .on_one_rank = true});
    const Table native = state_after(model, words, {.on_one_rank = true, .measures = true});
    // A CPU's own kernels group the terms of the sums in another way.
    CHECK(worst_difference(native, separate) < (contains(words, "float") ? 1e-5 : 1e-13));
    for (const Index<3>& grid : rank_grids()) {
      CHECK(state_after(model, words, {.rank_grid = grid}) == native);
      // Only the kernels that write a second copy are staged for real scalars.
      const Table staged = state_after(model, words, {.model_ending = "_marching", .rank_grid = grid});
      CHECK(worst_difference(staged, separate) <= (on_gpu || model != "three_fields" ? 0 : 1e-13));
    }
  }
}

TEST_CASE("with couplings, fused passes have the bits of separate ones, on any ranks and however often measured") {
  for (const ModelRun& run : std::vector<ModelRun>{{"curved", "evolver=RK3_3;withGWs=true"},
                                                   {"dilaton", "evolver=VV2;withGWs=true"},
                                                   {"dilaton", "evolver=PV2;precision=float"},
                                                   {"dilaton", "evolver=RK3_3;withGWs=true"},
                                                   {"proca", "evolver=VV4;expansion=false"},
                                                   {"proca", "evolver=RK2"},
                                                   {"dressed", "evolver=PV2;withGWs=true"},
                                                   {"dressed", "evolver=RK2"},
                                                   {"chromo", "evolver=RK2;withGWs=true"}}) {
    const std::string& model = run.model;
    const std::string words = concat(coupled::empty(model), "dt=0.05;", run.words);
    INFO(model, " ", run.words);
    const Table native = state_after(model, words, {.on_one_rank = true, .measures = true});
    for (const Index<3>& grid : rank_grids()) CHECK(state_after(model, words, {.rank_grid = grid}) == native);
    if (model == "dressed" || model == "chromo") continue;  // A GPU does not stage these.
    const Table separate =
        state_after(model, words, {.model_ending = "_marching", .has_copy = false, .on_one_rank = true});
    CHECK(worst_difference(native, separate) < (contains(words, "float") ? 1e-5 : 1e-13));
    for (const Index<3>& grid : rank_grids())
      CHECK(state_after(model, words, {.model_ending = "_marching", .rank_grid = grid}) == separate);
  }
}

TEST_CASE("how far a staged kernel prefetches changes no bit") {
  for (const auto& [model, words] :
       std::vector<ModelRun>{{"mixed", all_kinds + "evolver=LF"}, {"three_fields", three_scalars + "laplacianOrder=4"}})
    CHECK(state_after(model, words, {.model_ending = "_marching", .kick_pin = "prefetch=3"}) ==
          state_after(model, words, {.model_ending = "_marching"}));
}

TEST_CASE("the number of steps in a pass changes no bit, on any ranks") {
  const std::string defects = "lSide=8;dt=0.05;doDiffusion=false;tRPMax=70.3;nFields=";
  for (const ModelRun& run :
       std::vector<ModelRun>{{"defects_ONGlobal", defects + "2"},
                             {"defects_ONGlobal", defects + "1;qbias=0.1;precision=float;evolver=PV4"},
                             {"defects_ONGlobal", defects + "5;evolver=VV2;laplacianOrder=4"},
                             {"nflation", in_radiation + "nFields=3;mass=1e18;kCutOff=0;dx=1"},
                             {"abelian", abelian + in_radiation + "evolver=VV2"}}) {
    const std::string& model = run.model;
    const std::string& words = run.words;
    INFO(words);
    const Table single = state_after(model, words, {.on_one_rank = true, .measures = true}, 17, 11);
    // A GPU joins steps only in the fused sweep of real scalars.
    const bool joins = !on_gpu || (model == "defects_ONGlobal" && !contains(words, "laplacianOrder"));
    for (const Index<3>& grid : rank_grids()) {
      CHECK(state_after(model, words, {.rank_grid = grid}, 17, 11) == single);
      for (const int depth : {1, 2, 4})
        if (joins && (depth < 4 || !contains(words, "laplacianOrder")))
          CHECK(state_after(model, words, {.rank_grid = grid, .pin = concat("depth=", depth)}, 17, 11) == single);
    }
  }
}

TEST_CASE("a pin of the steps in a pass is checked before the first step") {
  const auto error_with = [](const std::string& pin) {
    return error_of([&] { Simulation("lphi4", {"N=16", "expansion=false", "tuningPin=steps:" + pin}); });
  };
  CHECK(contains(error_with("depth=5"), "not a choice"));
  CHECK(contains(error_with("dpeth=2"), "has no steps dpeth"));
  CHECK_NOTHROW(Simulation("lphi4", {"N=16", "expansion=false", "tuningPin=steps:depth=1"}));
}

TEST_CASE("deep ghosts are counted with their messages, and hidden from a user's kernels") {
  Simulation simulation("lphi4", {"N=32", "expansion=false"});
  const Footprint& footprint = simulation.run().plan().footprint;
  CHECK(footprint.ghost_width == (Communicator().size() > 1 ? 4 : 1));
  // Each of four arrays holds three more layers at both ends of a slab, and sends and receives four.
  if (Communicator().size() == 2) CHECK(footprint.spare_bytes >= 4 * 2 * (3 + 2 * 4) * 32 * 32 * sizeof(double));

  CHECK(simulation.field("phi").ghost_width() == 1);
  const double before = mean(simulation.field("phi"));
  simulation.edit<double>("phi", [](Field<double, 3>& phi) {
    CHECK(phi.ghost_width() == 1);
    phi += 1;
  });
  CHECK(mean(simulation.field("phi")) == near(before + 1, 1e-14));
}

TEST_CASE("an engine that pauses its kicks and one that does not take up each other's states") {
  Laboratory lab("three_fields", three_scalars + "N=6");
  lab.randomise(0.3);
  lab.evolver.step(Then::measure);
  const Moment now = lab.evolver.moment();
  const std::vector<double> leading = lab.values("pi_scalar_1");
  const double kinetic = lab.averages().sums["kinetic"];

  Engine pausing(lab.matter->state, lab.matter->sectors, true);
  pausing.take_up(lab.matter->engine().paused(), now);
  CHECK_NOTHROW(pausing.require_readable(now));
  CHECK(pausing.sums(now)["kinetic"] == near(kinetic, 1e-13));
  CHECK(relative_difference(lab.values("pi_scalar_1"), leading) > 1e-3);

  lab.matter->engine().take_up(pausing.paused(), now);
  CHECK(relative_difference(lab.values("pi_scalar_1"), leading) < 1e-13);
}

TEST_CASE("friction within the sweep equals friction by itself, and its bits depend on neither outputs nor ranks") {
  for (const char* options : {"evolver=LF;bath=true;withGWs=true", "evolver=VV4"})
    for (const char* ending : {"", "_marching"}) {
      const std::string words =
          concat(three_scalars, options, ";noiseTemperature=0.01/a;friction.scalar_2=0.3;friction.scalar_0=");
      const Table joined =
          state_after("three_fields", words + "1+t", {.model_ending = ending, .on_one_rank = true, .measures = true});
      // A formula with H has to wait for the sums.
      CHECK(worst_difference(joined, state_after("three_fields", words + "1+t+0*H", {.model_ending = ending})) < 1e-13);
      for (const Index<3>& grid : rank_grids())
        CHECK(state_after("three_fields", words + "1+t", {.model_ending = ending, .rank_grid = grid}) == joined);
    }
}

}  // namespace templat::test
