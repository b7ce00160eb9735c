// Runs that move to another lattice.

#include "laboratory.hpp"
#include "physics/model_words.hpp"
#include "support.hpp"

namespace templat::test {
namespace {

using std::numbers::pi;

double largest_of(Simulation& simulation, const std::string& name) {
  auto row = simulation.measure()["extremes_" + name];
  return std::max(row["max"], -row["min"]);
}

}  // namespace

TEST_CASE("smooth fields keep their values on a finer or coarser lattice, of any size and in any dimension") {
  const SmallTransfers small(256);
  for (const auto& [dimensions, field] :
       {std::pair{3, "sin(x+2*y-3*z+1)+cos(3*x-y)"}, {2, "sin(2*x-3*y+1)"}, {1, "sin(3*x+1)"}})
    for (const char* sizes :
         {"N=8;regridN=16", "N=7;regridN=10", "N=12;regridN=7", "N=8;regridN=13 8", "N=8;regridN=8"}) {
      Simulation run = simulate(
          "free", concat(at_rest::free, "kIR=1;dt=0.1;dimensions=", dimensions, ";", sizes, ";start.scalar_0=0.3+",
                         field, ";start.scalar_0_dot=", field,
                         ";extremes.field=scalar_0-0.3-scalar_0_dot;extremes.rate=scalar_0_dot-(", field, ")"));
      CHECK_MESSAGE(largest_of(run, "field") + largest_of(run, "rate") < 1e-12, sizes);
    }
}

TEST_CASE("an old Nyquist mode goes half to each sign, and a new one is dropped") {
  const std::string words =
      at_rest::free + "kIR=1;dt=0.1;start.scalar_0=cos(4*x)*cos(4*z)+cos(4*y)*sin(z);extremes.all=scalar_0;";
  Simulation finer =
      simulate("free", words + "N=8;regridN=12;extremes.error=scalar_0-cos(4*x)*cos(4*z)-cos(4*y)*sin(z)");
  CHECK(largest_of(finer, "error") < 1e-13);
  CHECK((finer.lattice().extent(1) == 12 && finer.dt() == 0.05));
  Simulation coarser = simulate("free", words + "N=12;regridN=8");
  CHECK(largest_of(coarser, "all") < 1e-13);
  CHECK(coarser.dt() == 0.1);
  CHECK(has_warned(coarser, "changes the energy density by 100%"));
}

TEST_CASE("a gauge field moves with its links, whatever its gauge, and obeys its law") {
  const auto moved = [](const std::string& lambda, const std::string& gradient, const char* sizes) {
    // The scalar is (1 + 0.3 cos y) exp(i e lambda), and turns at the rate 0.2 + 0.5 sin z.
    const std::string phase = "0.8*" + lambda;
    return simulate("abelian",
                    concat(at_rest::abelian, "kIR=1;dt=0.05;gU1s=0.8;netCharge=background;", sizes,
                           ";start.complex_0_re=(1+0.3*cos(y))*cos(", phase, ");start.complex_0_im=(1+0.3*cos(y))*sin(",
                           phase, ");start.complex_0_re_dot=-(0.2+0.5*sin(z))*sin(", phase,
                           ");start.complex_0_im_dot=(0.2+0.5*sin(z))*cos(", phase, ");start.U1_0_Ax=0.2*sin(y)+",
                           gradient, ";start.U1_0_Ay=0.1*cos(z);extremes.potential=U1_0_Ax-0.2*sin(y)"));
  };
  for (const char* sizes : {"N=8;regridN=12", "N=12;regridN=8"}) {
    Simulation smooth = moved("0", "0", sizes);
    const auto rough_at = [](const std::string& x) { return concat("5*sin(9*cos(", x, ")^2+sin(", x, "))"); };
    Simulation rough = moved(rough_at("x"), concat("(", rough_at("x+dx/2"), "-", rough_at("x-dx/2"), ")/dx"), sizes);
    CHECK(rough.measure()["energies"]["E_tot"] == near(smooth.measure()["energies"]["E_tot"], 1e-10));
    CHECK(largest_of(rough, "potential") < 1e-12);
    rough.step(3);
    CHECK(rough.measure()["gauss_U1_0"]["av|LHS-RHS|_over_av|LHS+RHS|"] < 1e-10);
  }
  // This potential has no divergence on the first lattice, and varies along its own links.
  Simulation diagonal =
      simulate("abelian", at_rest::abelian +
                              "N=8;kIR=1;dt=0.05;regridN=16;start.U1_0_Ax=sin(x+y);start.U1_0_Ay=-sin(x+y);"
                              "extremes.error=U1_0_Ax-sin(x+dx/2+y)");
  CHECK(largest_of(diagonal, "error") < 1e-13);
}

TEST_CASE("the new modes get the vacuum that a start on the finer lattice gives them") {
  const std::string words =
      "baseSeed=4;kIR=1;dt=0.01;initial_amplitudes=0;m2=2;f_star=100;fixedBackground=true;H0=0.3;kCutOff=6.5;";
  auto moved = simulate("free", words + "N=7;regridN=13;regridVacuum=true").spectra()["scalar_0"];
  auto direct = simulate("free", words + "N=13").spectra()["scalar_0"];
  for (const char* name : {"phi", "pi"}) CHECK(relative_difference(moved[name], direct[name]) < 1e-12);
  CHECK(simulate("free", words + "N=7;regridN=13").spectra()["scalar_0"]["phi"][5] < 1e-25);

  // A network ignores the cutoff, and the new modes do not.
  const std::string network = "N=6;lSide=4;lcorr=1;baseSeed=1;doDiffusion=false;regridN=8";
  CHECK(simulate("defects_ONGlobal", network + ";regridVacuum=true;kCutOff=0").measure()["energies"] ==
        simulate("defects_ONGlobal", network).measure()["energies"]);

  // Later, they have the vacuum of the scale factor at that time: for a = 2, a quarter of the power at the mass 0.
  Simulation later = simulate(
      "ungauged",
      "baseSeed=4;kIR=1;dt=0.05;cmplx_field_initial_norm=0;cmplx_momentum_initial_norm=0;SU2Doublet_initial_norm=0 0;"
      "SU2Doublet_initial_momenta_norm=0 "
      "0;f_star=100;fixedBackground=true;H0=1;N=4;regridN=24;regridTimes=1;regridVacuum=true;PS_type=2;PS_version=3");
  later.advance(1);
  CHECK(later.spectra()["norm_cmplx_scalar_0"]["phi"][10] == near(121 / (4 * pi * pi * 1e4 * 4), 0.1));
}

TEST_CASE("a run goes on across a move as a run on the finer lattice would, with its waves and its expansion") {
  for (const char* evolver : {"LF", "VV4", "PV2", "RK3_4"}) {
    CAPTURE(evolver);
    const std::string words = concat(
        "kCutOff=0;kIR=1;laplacianOrder=6;m2=1;f_star=1e18;initial_amplitudes=1e18;withGWs=true;tMax=0.6;"
        "start.scalar_0=0.1*(sin(x)+cos(y+z));evolver=",
        evolver);
    Simulation moved = simulate("free", words + ";N=12;dt=0.02;regridN=16;regridTimes=0.3");
    Simulation direct = simulate("free", words + ";N=16;dt=0.01");
    CHECK(moved.step(45));
    direct.finish();
    CHECK(moved.t() == near(0.6, 1e-14));
    CHECK(moved.a() == near(direct.a(), 1e-5));
    CHECK(moved.measure()["energies"]["E_tot"] == near(direct.measure()["energies"]["E_tot"], 1e-4));
    CHECK(moved.spectra()["energies_gws"]["rhoGW"][0] == near(direct.spectra()["energies_gws"]["rhoGW"][0], 2e-3));
    CHECK(moved.warnings().empty());
  }
}

TEST_CASE("outputs keep their times and their memory across a move, and a resume on either side changes no bit") {
  const Scratch scratch;
  const std::string words =
      at_rest::free +
      "N=8;dx=1;dt=0.1;m2=1;friction.scalar_0=0.1;noiseTemperature=1e-4;start.scalar_0=cos(pi*x/4)*cos(pi*y/"
      "4)*cos(pi*z/4);"
      "regridN=12 6;regridTimes=0.4 0.8;tOutputFreq=0.2;tOutputInfreq=0.2;snapshots=S;tOutputRareFreq=0.6;flagON=true;"
      "objects.o=scalar_0>0.2;correlator.c=scalar_0;correlatorTimes=0.2;outputfile=";
  run("free", words + scratch.path("whole/") + ";tMax=1.2");
  const Table moves = read_table(scratch.path("whole/average_regrid.txt"));
  CHECK(relative_difference(column(moves, 0), {0.4, 0.8}) < 1e-14);
  CHECK((column(moves, 1) == std::vector<double>{8, 12} && column(moves, 2) == std::vector<double>{12, 6}));
  const Table energies = read_table(scratch.path("whole/average_energies.txt"));
  CHECK(relative_difference(column(energies, 0), {0, 0.2, 0.4, 0.6, 0.8, 1, 1.2}) < 1e-14);
  CHECK(energies[2].back() == near(moves[0][4], 1e-13));
  CHECK(read_dataset(scratch.path("whole/snapshot_scalar_singlet.h5"), "S_0/0.6").size() == 12 * 12 * 12);
  // The four objects keep their ids.
  const std::vector<double> ids = column(read_table(scratch.path("whole/objects_o.txt")), 1);
  REQUIRE(ids.size() >= 16);
  CHECK(*std::max_element(ids.begin(), ids.begin() + 16) == 4);
  CHECK(read_blocks(scratch.path("whole/spectra_correlator_c_0.txt"))[4][1][2] > 0.99);

  // HDF5 has the bins of the finest lattice at every time.
  const std::vector<Table> blocks = read_blocks(scratch.path("whole/spectra_scalar_0.txt"));
  const std::vector<double> stored = read_dataset(scratch.path("whole/run.h5"), "spectra/scalar_0/phi");
  CHECK(read_dataset(scratch.path("whole/run.h5"), "spectra/scalar_0/multiplicity") == column(blocks[2], 3));
  REQUIRE(stored.size() == 7 * blocks[2].size());
  for (std::size_t at = 0; at < stored.size(); ++at) {
    const Table& block = blocks[at / blocks[2].size()];
    const std::size_t bin = at % blocks[2].size();
    CHECK((bin < block.size() ? stored[at] == near(block[bin][1], 1e-14) || stored[at] == block[bin][1]
                              : std::isnan(stored[at])));
  }

  for (const char* end : {"0.3", "0.4", "0.55"}) {
    const std::string folder = scratch.path(concat("broken", end, "/"));
    run("free", concat(words, folder, ";tMax=", end, ";tBackupFreq=0.1"));
    resume(folder + "free_backup.h5", "tMax=1.2");
    for (const char* name :
         {"average_energies.txt", "average_regrid.txt", "objects_o.txt", "spectra_correlator_c_0.txt"})
      CHECK_MESSAGE(contents(folder + name) == contents(scratch.path(concat("whole/", name))), concat(end, " ", name));
  }
}

TEST_CASE("a saved state may move as it is loaded, and one that has moved loads on its own lattice") {
  const Scratch scratch;
  Simulation first =
      simulate("free", at_rest::free +
                           "N=8;dx=1;dt=0.1;tMax=2;m2=1;start.scalar_0=cos(pi*x/4);regridN=16 32;regridTimes=0.2 1.5");
  const double before = mean(square(first.field("scalar_0_dot")));
  first.advance(0.5);
  CHECK(mean(square(first.field("scalar_0_dot"))) > before);
  first.save(scratch.path("state.h5"));
  const std::string load = concat("load_file=", scratch.path("state.h5"));

  Simulation same = simulate("free", load + ";N=32");
  CHECK((same.lattice().extent(0) == 16 && same.dt() == 0.05 && has_warned(same, "give regridN")));
  CHECK(same.measure()["energies"]["E_tot"] == near(first.measure()["energies"]["E_tot"], 1e-13));
  same.finish();
  CHECK((same.lattice().extent(0) == 32 && same.dt() == 0.025));

  Simulation with_first_keys = simulate("free", load + ";dt=0.1;snap_uppercoord=8 8 8");
  CHECK((with_first_keys.dt() == 0.05 && has_warned(with_first_keys, "saved value, 16 16 16")));
  Simulation slower = simulate("free", load + ";dt=0.02");
  slower.advance(1.6);
  CHECK(slower.dt() == 0.01);
  same.save(scratch.path("last.h5"));
  CHECK(has_warned(simulate("free", concat("load_file=", scratch.path("last.h5"), ";tMax=3;regridDt=0.01 0.01")),
                   "made all its moves"));

  Simulation finer = simulate("free", load + ";regridN=24");
  CHECK((finer.lattice().extent(0) == 24 && finer.dt() == 0.025 && finer.t() == 0.5));
  CHECK(finer.measure()["scalar_0"]["<pi^2>"] == near(first.measure()["scalar_0"]["<pi^2>"], 1e-13));
  int calls = 0;
  Simulation observed = simulate("free", load + ";regridN=24;regridTimes=1");
  observed.observe([&](Simulation& /*run*/) { ++calls; }, 0.25);
  observed.finish();
  CHECK(calls == 6);
}

TEST_CASE("a move that cannot work is refused before the run") {
  check_refusals("free", at_rest::free + "N=8;dx=1;dt=0.1;tMax=2;start.scalar_0=sin(x)",
                 {{"regridN=64;regridTimes=1;regridDt=0.1", "regridDt, at N = 64: dt = 0.1 is unstable"},
                  {"regridN=100000;regridTimes=1", "regridN: N = 100000 needs"},
                  {"regridN=1", "from 2"},
                  {"regridN=12.5", "whole number"},
                  {"regridN=12 16;regridTimes=1", "Give 2"},
                  {"regridN=12 16;regridTimes=1 0.5", "must not decrease"},
                  {"regridN=12;regridTimes=-1", "before the run's first step"},
                  {"regridN=12;regridDt=0", "above 0"}});
  check_refusals("mixed", at_rest::mixed + "N=4;dx=1;dt=0.1", {{"regridN=8", "links of SU(2) are not smooth"}});
}

TEST_CASE("a step that shifts the times of the outputs is reported") {
  const std::string words =
      at_rest::free + "N=4;dx=1;dt=0.1;tMax=2;tOutputFreq=0.2;tOutputInfreq=1;regridN=6;regridTimes=1;regridDt=";
  CHECK(has_warned(simulate("free", words + "0.03"), "does not divide"));
  CHECK(simulate("free", words + "0.04").warnings().empty());
}

}  // namespace templat::test
