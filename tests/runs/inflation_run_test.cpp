// Runs of inflation as jobs: their refusals, their warnings, their end, and the way on into preheating.

#include "physics/inflation_words.hpp"

#include "support.hpp"
#include "templat/io/parameters.hpp"
#include "templat/io/text.hpp"

namespace templat::test {
namespace {

const std::string few_sites = inflating::quadratic + "N=4;";
const std::string last_efold = few_sites + "startEfoldsBeforeEnd=0.095;kIROverH=5;";

}  // namespace

TEST_CASE("what inflation excludes is refused before the run, with the reason") {
  check_refusals("inflaton", "m2=1;initial_amplitudes=17*m_p;N=4;dt=0.01;kIR=70",
                 {{"clock=efolds;evolver=VV2", "must be RK2, RK3_3, RK3_4 or RK4_5, because with clock = efolds"},
                  {"gravity=linear", "because gravity makes"},
                  {"clock=efolds;t0=1", "must be 0"},
                  {"clock=efolds;a0=2", "must be 1"},
                  {"clock=efolds;tMax=301", "limit of 300"},
                  {"clock=efolds;phasePerStep=4", "is unstable"},
                  {"clock=efolds;dimensions=2", "three dimensions"},
                  {"curvature=true;precision=float", "double precision"},
                  {"deltaN=true;expansion=false", "self-consistent"},
                  {"ICtype_S=BunchDavies;fixedBackground=true;H0=1e13", "self-consistent"},
                  {"newtonianPotential=true;friction.phi=1", "friction"},
                  {"clock=efolds;regridN=8;regridTimes=1", "cannot be used"},
                  {"startEfoldsBeforeEnd=80", "more than the 73.1637 e-folds"},
                  {"startEfoldsBeforeEnd=5;V0=1", "no end of inflation within 1000"},
                  {"startEfoldsBeforeEnd=5;startAtEndOfInflation=true", "Remove one"},
                  {"kIROverH=3", "gives another box"},
                  {"stopAtEndOfInflation=true;expansion=false", "that the fields drive"},
                  {"bispectrum=true", "needs deltaN = true"},
                  {"inducedGWs=true", "needs deltaN = true"},
                  {"deltaN=true;inducedGWs=true", "laplacianOrder = 4 or 6"},
                  {"deltaN=true;deltaNSurface=phi-chi", "chi"},
                  {"deltaN=true;deltaNStep=1e-9", "Raise deltaNStep"},
                  {"deltaN=true;deltaNEfolds=30", "larger than deltaNEfolds"},
                  {"randomSign=2", "1 or -1"}});
  check_refusals("inflaton", few_sites, {{"kIROverH=1", "has no vacuum"}});
  check_refusals("lphi4U1", "N=4", {{"gravity=linear", "real scalars alone"}, {"kIROverH=10", "real scalars alone"}});
  check_refusals("NMC_lphi4", "N=4", {{"clock=efolds", "non-minimal"}});
  check_refusals("defects_ONGlobal", "N=4", {{"curvature=true", "a model of your own"}});
}

TEST_CASE("a start that will be inaccurate is warned of") {
  for (const auto& [words, text] :
       detail::KeyValues{{"kIROverH=3;tMax=0", "kIROverH to 5"},
                         {"kIROverH=10;tMax=0;ICtype_S=Default", "ICtype_S = BunchDavies"},
                         {"kIROverH=200;tMax=0", "vacuum fluctuations hold"},
                         {"kIROverH=10;tMax=3;phasePerStep=1.5;dt=0.5", "Lower phasePerStep"},
                         {"kIROverH=40;tMax=3;evolver=RK3_3", "use evolver = RK4_5"}}) {
    const std::string common = contains(words, "dt=") ? detail::replaced(few_sites, "dt=0.01;", "") : few_sites;
    const std::string keys = common + words;
    CHECK_MESSAGE(has_warned(simulate("inflaton", keys), text), keys);
  }
  CHECK(simulate("inflaton", few_sites + "kIROverH=10;tMax=3").warnings().empty());
  CHECK(has_warned(simulate("inflaton", detail::replaced(inflating::ultra_slow_roll, "dt=0.01", "dt=0.5") +
                                            "kCutOff=0;phasePerStep=3"),
                   "does not resolve the potential"));

  Simulation inside = simulate("inflaton", few_sites + "kIROverH=10;tMax=0;deltaN=true;deltaNEfolds=0.1");
  inside.finish();
  CHECK(has_warned(inside, "e-folds more"));
}

TEST_CASE("a run that would take ever more substeps after inflation says so at its start" *
          doctest::test_suite("long")) {
  CHECK(has_warned(simulate("inflaton", last_efold + "tMax=40"), "stopAtEndOfInflation = true"));
  CHECK(simulate("inflaton", last_efold + "tMax=40;stopAtEndOfInflation=true").warnings().empty());
}

TEST_CASE("a large lapse is warned of, and tGravityOff drops gravity from its step on") {
  const std::string words = few_sites + "startEfoldsBeforeEnd=1;kIR=3;kCutOff=0;start.phi=0.01*cos(kIR*x);tMax=0.06;";
  const auto after = [&](const std::string& more, double t) {
    Simulation run = simulate("inflaton", words + more);
    run.advance(t);
    return std::pair(run.measure()["scalar_0"]["rms(pi)"], has_warned(run, "set tGravityOff"));
  };
  CHECK(after("", 0.01).second);
  CHECK(after("tGravityOff=0", 0.06) == after("gravity=none", 0.06));
  CHECK(after("tGravityOff=0.03", 0.03) == after("", 0.03));
  CHECK(after("tGravityOff=0.03", 0.04) != after("", 0.04));
  CHECK(after("tGravityOff=0.031", 0.04) == after("", 0.04));
}

TEST_CASE("a run ends with inflation and stays ended, and goes on from there in time") {
  const Scratch scratch;
  Simulation first =
      simulate("inflaton", concat(last_efold, "alpha=1;tMax=5;stopAtEndOfInflation=true;withGWs=true;outputfile=",
                                  scratch.path("first/"), ";save_dir=", scratch.path("first/")));
  CHECK(first.finish());
  CHECK(first.t() == near(0.1, 1e-12));
  CHECK(read_table(scratch.path("first/average_inflation.txt")).back()[3] > 1);
  const std::string saved = final_state(scratch.path("first"));
  const SimulationOptions quiet{.on_warning = [](const std::string& /*line*/) {}};
  CHECK(has_warned(Simulation::resume(saved, {}, quiet), "stopAtEndOfInflation=false"));
  Simulation in_efolds = Simulation::resume(saved, {"stopAtEndOfInflation=false", "tMax=0.2"}, quiet);
  in_efolds.finish();

  // The model's own alpha holds again, so t is now the conformal time.
  Simulation in_time =
      simulate("inflaton", concat("load_file=", saved, ";clock=time;stopAtEndOfInflation=false;dt=0.005;tMax=1"));
  CHECK(in_time.warnings().empty());
  CHECK(in_time.measure()["energies"]["E_tot"] == near(first.measure()["energies"]["E_tot"], 1e-13));
  CHECK(in_time.spectra()["energies_gws"]["rhoGW"][0] == near(first.spectra()["energies_gws"]["rhoGW"][0], 1e-12));
  auto before = in_time.measure()["inflation"];
  auto now = before;
  while (now["efolds"] < 0.2 && in_time.step()) before = std::exchange(now, in_time.measure()["inflation"]);
  const double share = (0.2 - before["efolds"]) / (now["efolds"] - before["efolds"]);
  for (const char* column : {"H", "epsilon", "rms(R)"})
    CHECK(std::lerp(before[column], now[column], share) == near(in_efolds.measure()["inflation"][column], 1e-3));

  in_time.save(scratch.path("in_time.h5"));
  check_refusals("inflaton", "load_file=" + scratch.path("in_time.h5"), {{"clock=efolds", "Keep clock = time"}});
}

TEST_CASE("a run that is resumed past its end has the tables of its new end alone") {
  const Scratch scratch;
  const std::string words =
      concat(few_sites, "kIROverH=5;deltaN=true;deltaNEfolds=0.1;snapshots=zeta;tOutputRareFreq=0.01;tBackupFreq=1;");

  simulate("inflaton", concat(words, "tMax=0.04;outputfile=", scratch.path("whole/"))).finish();
  simulate("inflaton",
           concat(words, "tMax=0.02;outputfile=", scratch.path("parts/"), ";save_dir=", scratch.path("parts/")))
      .finish();
  Simulation::resume(final_state(scratch.path("parts")), {"tMax=0.04", "outputfile=" + scratch.path("parts/")},
                     {.on_warning = [](const std::string& /*line*/) {}})
      .finish();
  for (const char* file : {"pdf_zeta.txt", "bispectrum_zeta.txt", "average_zeta.txt", "spectra_zeta.txt",
                           "spectra_curvature.txt", "spectra_linear.txt"})
    CHECK_MESSAGE(contents(scratch.path("parts/") + file) == contents(scratch.path("whole/") + file), file);
  CHECK(read_dataset(scratch.path("parts/run.h5"), "tables/pdf_zeta/t") == std::vector{0.04});
  CHECK(read_dataset(scratch.path("parts/snapshot_zeta.h5"), "zeta/0.04") ==
        read_dataset(scratch.path("whole/snapshot_zeta.h5"), "zeta/0.04"));
}

}  // namespace templat::test
