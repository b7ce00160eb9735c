// The public Simulation, used as a program would use it.

#include "templat/simulation/simulation.hpp"

#include <filesystem>

#include "lattice/samples.hpp"
#include "support.hpp"
#include "templat/io/text.hpp"

namespace templat::test {
namespace {

/// A large lambda makes the fluctuations count from the start.
const std::string lively = "N=6;lambda=1e-3;baseSeed=1;tMax=0.2;tOutputFreq=1;";

}  // namespace

TEST_CASE("cutting a run into calls, looking at it and saving it change no bit") {
  for (const std::string setting :
       {"lphi4;", "lphi4;withGWs=true", "lphi4;evolver=VV4;withGWs=true", "lphi4;evolver=PV2;withGWs=true",
        "lphi4;evolver=RK2;withGWs=true", "lphi4;friction.chi=1;bath=true;noiseTemperature=0.1",
        "lphi4;friction.chi=1;bath=true;noiseTemperature=0.1;fixedBackground=true;H0=1e17;evolver=VV4",
        "lphi4;friction.chi=H;bath=true;fixedBackground=true;H0=1e17",
        "lphi4;friction.chi=H;bath=true;fixedBackground=true;H0=1e17;evolver=RK2", "lphi4U1;dt=0.01;withGWs=true",
        "lphi4SU2U1;dt=0.01;evolver=VV2"}) {
    CAPTURE(setting);
    const Scratch out;
    const std::string model = setting.substr(0, setting.find(';'));
    const std::string words = lively + setting.substr(model.size());
    Simulation whole = simulate(model, words);
    CHECK(whole.finish());

    Simulation cut = simulate(model, words);
    cut.observe([](Simulation& own) { own.spectra(); }, 0.03);
    cut.advance(0.07);
    const auto seen = cut.measure();
    cut.save(out.path("state.h5"));
    CHECK(cut.measure() == seen);
    Simulation resumed = Simulation::resume(out.path("state.h5"));
    CHECK(resumed.measure() == seen);

    // A new run from the file starts from the same state, by another way.
    Simulation loaded = simulate(model, concat("load_file=", out.path("state.h5")));
    for (const char* series : {"energies", "scale_factor"})
      for (const auto& [column, value] : seen.at(series)) CHECK(loaded.measure()[series][column] == near(value, 1e-11));
    if (contains(setting, "withGWs"))
      CHECK(relative_difference(loaded.spectra()["rho_gws"]["drho_GW"], cut.spectra()["rho_gws"]["drho_GW"]) < 1e-10);

    for (Simulation* each : {&cut, &resumed}) {
      each->step(2);
      each->finish();
      CHECK(each->measure() == whole.measure());
      CHECK(each->spectra() == whole.spectra());
    }
  }
}

TEST_CASE("a simulation writes only where it is told to, and continues its files after a save") {
  const Scratch out;
  const std::string words = lively + "tOutputInfreq=0.05;snapshots=S;tOutputRareFreq=0.1;outputfile=";
  run("lphi4", words + out.path("command"));
  {
    Simulation first = simulate("lphi4", words + out.path("object"));
    first.advance(0.1);
    first.save(out.path("object/state.h5"));
    first.advance(0.17);
  }
  Communicator().barrier();
  CHECK(contains(contents(out.path("object/lphi4.infos")), "stopped"));
  const std::string before = contents(out.path("object/average_energies.txt"));
  Simulation::resume(out.path("object/state.h5")).finish();
  CHECK(contents(out.path("object/average_energies.txt")) == before);
  Simulation::resume(out.path("object/state.h5"), {"outputfile=" + out.path("object")}).finish();
  for (const char* file : {"average_energies.txt", "spectra_scalar_1.txt", "average_spectra_times.txt"})
    CHECK(contents(out.path("object/") + file) == contents(out.path("command/") + file));
  for (const char* time : {"S_1/0.1", "S_1/0.2"})
    CHECK(read_dataset(out.path("object/snapshot_scalar_singlet.h5"), time) ==
          read_dataset(out.path("command/snapshot_scalar_singlet.h5"), time));

  Simulation silent = simulate("lphi4", lively + "tBackupFreq=0.1");
  silent.finish();
  CHECK(contains(detail::join(silent.warnings(), "\n"), "tBackupFreq has no effect"));
  CHECK(!std::filesystem::exists("run.h5"));
}

TEST_CASE("fields and their derivatives are those of the averages") {
  for (const char* evolver : {"LF", "VV2", "PV2", "RK2"}) {
    Simulation simulation = simulate("lphi4", concat(lively, "evolver=", evolver));
    simulation.step(3);
    std::map<std::string, double> averages = simulation.measure()["scalar_1"];
    CHECK(mean(square(simulation.field("chi"))) == near(averages["<phi^2>"], 1e-12));
    CHECK(mean(square(simulation.field("chi_dot"))) == near(averages["<pi^2>"], 1e-12));
    CHECK(mean(square(simulation.field("pi_chi"))) == near(std::pow(simulation.a(), 4) * averages["<pi^2>"], 1e-12));
    CHECK(&simulation.field("chi") == &simulation.field("scalar_1"));
  }
}

TEST_CASE("after an edit, a free wave goes on as its dispersion relation says") {
  for (const char* evolver : {"LF", "VV2", "PV2"}) {
    Simulation simulation = simulate(
        "free", concat("N=4;dx=0.5;m2=3;expansion=false;dt=0.2;kCutOff=0;initial_amplitudes=1;evolver=", evolver));
    simulation.step(3);
    const auto wave = plane_wave(simulation.lattice(), {1, 0, 0});
    simulation.edit("scalar_0", [&](Field<double, 3>& phi) { phi += wave; });
    simulation.step(50);
    const auto phase = [](double omega_squared, int steps) {
      return steps * 2 * std::asin(0.1 * std::sqrt(omega_squared));
    };
    CHECK(std::abs(2 * mean(simulation.field("scalar_0") * wave) - std::cos(phase(8 + 3, 50))) < 1e-12);
    CHECK(std::abs(mean(simulation.field("scalar_0")) - std::cos(phase(3, 53))) < 1e-12);
  }
}

TEST_CASE("the expansion follows an edit, and a bad edit is not made") {
  Simulation simulation = simulate("lphi4", lively + "evolver=VV4;withGWs=true");
  simulation.step(3);
  const double before = simulation.measure()["scale_factor"]["aDot"];
  simulation.edit("phi_dot", [](Field<double, 3>& velocity) { velocity = 2; });
  CHECK(mean(simulation.field("phi_dot")) == near(2, 1e-14));
  CHECK(simulation.measure()["scale_factor"]["aDot"] > 2 * before);
  CHECK(
      contains(error_of([&] { simulation.edit("chi", [](Field<double, 3>& chi) { chi = log(chi); }); }), "not finite"));
  simulation.finish();
  CHECK(std::abs(simulation.measure()["energy_conservation"]["rel_diff_friedmann"]) < 1e-5);
}

TEST_CASE("an edit is recorded with the results, and one that would spoil the state is refused") {
  const Scratch out;
  Simulation simulation = simulate("lphi4SU2U1", "N=4;tMax=0.02;outputfile=" + out.path());
  const auto refusal = [&](const char* name, const std::function<void()>& within) {
    return error_of([&] { simulation.edit(name, [&](Field<double, 3>& /*field*/) { within(); }); });
  };
  CHECK(contains(refusal("SU2Fld_0_1_0", [] {}), "must keep its norm"));
  CHECK(contains(refusal("scalar_0", [&] { simulation.step(); }), "an edit cannot step"));
  CHECK(contains(refusal("scalar_0", [&] { simulation.edit("scalar_0", {}); }), "cannot hold another"));
  CHECK(contains(refusal("pi_Re_cmplx_scalar_0", [] {}), "Re_pi_cmplx_scalar_0"));
  simulation.edit("scalar_0", [](Field<double, 3>& field) { field += 1e-9; });
  simulation.finish();
  Communicator().barrier();
  CHECK(contains(contents(out.path("lphi4SU2U1.infos")), "the program edited scalar_0"));
}

TEST_CASE("an empty edit, or a negligible change of a parameter, at every step changes the run only by rounding") {
  for (const std::string setting :
       {"lphi4;", "lphi4;withGWs=true", "lphi4;evolver=VV4;withGWs=true", "lphi4U1;dt=0.01"}) {
    CAPTURE(setting);
    const std::string model = setting.substr(0, setting.find(';'));
    Simulation whole = simulate(model, lively + setting.substr(model.size()));
    Simulation edited = simulate(model, lively + setting.substr(model.size()));
    edited.observe(
        [&](Simulation& own) {
          own.edit(model == "lphi4" ? "chi_dot" : "Re_pi_cmplx_scalar_0", [](Field<double, 3>& /*field*/) {});
          if (model == "lphi4") own.set({"q=" + detail::format_exactly(300 + 1e-10 * own.t())});
        },
        0.01);
    whole.finish();
    edited.finish();
    CHECK(edited.a() == near(whole.a(), 1e-12));
    CHECK(edited.measure()["energies"]["E_tot"] == near(whole.measure()["energies"]["E_tot"], 1e-11));
    if (!contains(setting, "withGWs")) continue;
    CHECK(edited.spectra()["energies_gws"]["rhoGW"][0] == near(whole.spectra()["energies_gws"]["rhoGW"][0], 1e-9));
  }
}

TEST_CASE("a later tMax changes no bit, and a new parameter acts as it does on a loaded state") {
  for (const std::string setting :
       {"", "evolver=VV4;withGWs=true", "evolver=PV2;withGWs=true", "evolver=RK2;withGWs=true",
        "friction.chi=q / 300;bath=true;noiseTemperature=0.1", "laplacianOrder=4;N=8"}) {
    CAPTURE(setting);
    const Scratch out;
    const std::string words = "lambda=1e-3;baseSeed=1;tOutputFreq=1;fixedBackground=true;H0=1e17;" + setting +
                              (contains(setting, "N=8") ? "" : ";N=6");
    Simulation whole = simulate("lphi4", words + ";tMax=0.2");
    whole.finish();
    Simulation cut = simulate("lphi4", words + ";tMax=0.05");
    cut.finish();
    cut.set({"tMax=0.15"});
    cut.observe([](Simulation& own) { own.set({"tMax=0.2"}); }, 0.1);
    cut.advance(0.12);
    cut.advance(0.2);
    CHECK(cut.measure() == whole.measure());
    CHECK(cut.spectra() == whole.spectra());

    // A kick that is under way belongs to the old parameter, so this saves the level state that an edit sees.
    cut.edit("chi", [&](Field<double, 3>& /*chi*/) { cut.save(out.path("state.h5")); });
    Simulation loaded = simulate("lphi4", "q=50;tMax=0.3;load_file=" + out.path("state.h5"));
    whole.set({"q=50", "tMax=0.3"});
    whole.finish();
    loaded.finish();
    const std::map<std::string, double> expected = loaded.measure()["energies"];
    std::map<std::string, double> found = whole.measure()["energies"];
    for (const auto& energy : expected) CHECK(found[energy.first] == near(energy.second, 1e-10));
  }
}

TEST_CASE("the expansion follows a new parameter, and a change that the state cannot take is not made") {
  Simulation simulation = simulate("lphi4", lively + "evolver=VV4;dt=0.0025;initial_amplitudes=5e18 1e18");
  simulation.step(3);
  const double coupling = simulation.measure()["energies"]["Vpot_term_1"];
  const auto friedmann_gap = [&] {
    std::map<std::string, double> sides = simulation.measure()["energy_conservation"];
    return sides["LHS_friedmann"] - sides["RHS_friedmann"];
  };
  const double gap = friedmann_gap();
  simulation.set({"q=30"});
  CHECK(std::abs(friedmann_gap() - gap) < 1e-13);
  CHECK(simulation.measure()["energies"]["Vpot_term_1"] == near(coupling / 10, 1e-13));
  for (const auto& [argument, cause] : {std::pair{"lambda=2e-3", "Keep the parameters that set them"},
                                        {"q=1e8", "is unstable"},
                                        {"q=-1e4", "Friedmann equation has no solution"},
                                        {"qq=1", "The nearest is q"},
                                        {"dt=0.005", "cannot change between steps"},
                                        {"withGWs=true", "other fields"},
                                        {"outputfile=elsewhere", "cannot change between steps"},
                                        {"tMax=0.005", "Give a later one"}}) {
    const std::string word = argument;
    const std::string refusal = error_of([&] { simulation.set({word}); });
    CHECK_MESSAGE(contains(refusal, cause), refusal);
  }
  CHECK(simulation.measure()["energies"]["Vpot_term_1"] == near(coupling / 10, 1e-13));
  simulation.finish();
  CHECK(std::abs(simulation.measure()["energy_conservation"]["rel_diff_friedmann"]) < 1e-5);
}

TEST_CASE("two simulations in one process keep their own warnings, pins and ranks") {
  Simulation alone_before = simulate("lphi4", lively);
  alone_before.finish();
  Simulation first = simulate("lphi4", lively + "gU1s=2;tuning=false", alone());
  Simulation second = simulate("tanh2", "N=4;tMax=1");
  for (int step = 0; step < 20; ++step) {
    first.step();
    second.step();
  }
  CHECK(first.measure() == alone_before.measure());
  CHECK(contains(detail::join(first.warnings(), "\n"), "gU1s is not used"));
  CHECK(!contains(detail::join(second.warnings(), "\n"), "gU1s"));
}

TEST_CASE("observers come at their times, and a run that is asked to stop can go on") {
  std::vector<double> times;
  bool wants_stop = false;
  Simulation simulation("lphi4", detail::split(lively, ";"),
                        {.on_warning = [](const std::string& /*line*/) {},
                         .stop_reason = [&] { return std::string(std::exchange(wants_stop, false) ? "a test" : ""); }});
  simulation.observe(
      [&](Simulation& own) {
        times.push_back(own.t());
        wants_stop = times.size() == 1 && Communicator().rank() == Communicator().size() - 1;
        CHECK(contains(error_of([&] { own.step(); }), "cannot step"));
      },
      0.05);
  CHECK(!simulation.finish());
  CHECK(simulation.t() == near(Communicator().size() == 1 ? 0.06 : 0.07, 1e-12));  // The wish rides on the next sums.
  CHECK(simulation.finish());
  CHECK(relative_difference(times, {0.05, 0.1, 0.15, 0.2}) < 1e-12);
  Simulation whole = simulate("lphi4", lively);
  whole.finish();
  CHECK(simulation.measure() == whole.measure());

  Simulation ended = simulate("lphi4", "N=4;stopWhen=t > 0.3");
  CHECK(!ended.advance(1));
  CHECK(ended.t() == near(0.41, 1e-12));
}

TEST_CASE("bad input to a simulation throws, and leaves it usable") {
  CHECK(contains(error_of([] { simulate("lphi4", "N=4;dtt=1"); }), "The nearest is dt"));
  CHECK(contains(error_of([] { Simulation::resume("nowhere.h5"); }), "nowhere.h5"));
  Simulation simulation = simulate("lphi4", lively);
  simulation.step();
  CHECK(contains(error_of([&] { simulation.field("chy"); }), "The nearest is chi"));
  CHECK(contains(error_of([&] { simulation.field<float>("chi"); }), "holds double"));
  CHECK(contains(error_of([&] { simulation.advance(1); }), "past tMax"));
  CHECK(contains(error_of([&] { simulation.step(-1); }), "Give a later time"));
  CHECK(contains(error_of([&] { simulation.advance(std::nan("")); }), "cannot advance"));
  CHECK(contains(error_of([&] { simulation.observe({}, 0); }), "shorter than dt"));
  CHECK(simulation.finish());
}

}  // namespace templat::test
