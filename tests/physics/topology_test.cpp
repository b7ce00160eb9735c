// The Chern-Simons number, the winding number, the helicity and unequal-time correlators.

#include "laboratory.hpp"
#include "physics/model_words.hpp"
#include "support.hpp"

namespace templat::test {
namespace {

using namespace detail;
using std::numbers::pi;

/// (2 - cos x - cos y - cos z, sin x, sin y, sin z), as the member of SU(2) that takes (1, 0) to its direction.
Su2<double> winding_map(double x, double y, double z) {
  const Su2<double> map{2 - std::cos(x) - std::cos(y) - std::cos(z), std::sin(z), -std::sin(y), std::sin(x)};
  return map / std::sqrt(norm_squared(map));
}

/// The two rates for the potential s C, where C is the pure gauge of that map, when s grows at the rate 1.
std::array<double, 2> rates_towards_pure_gauge(Laboratory& lab, double s) {
  const double dx = lab.universe.geometry.dx;
  for (int axis = 0; axis < 3; ++axis) {
    const auto logarithm = [&](int x, int y, int z) {
      const Su2<double> link =
          winding_map(dx * x, dx * y, dx * z) *
          dagger(winding_map(dx * (x + (axis == 0)), dx * (y + (axis == 1)), dx * (z + (axis == 2))));
      const Su2<double> turn{0, link[1], link[2], link[3]};
      return std::atan2(std::sqrt(norm_squared(turn)), link[0]) / std::sqrt(norm_squared(turn)) * turn;
    };
    for (int c = 0; c < 4; ++c) {
      const std::string name = concat("SU2Fld_0_", axis + 1, "_", c);
      lab.fill(name, [&](int x, int y, int z) { return exponential(s * logarithm(x, y, z))[c]; });
      if (c > 0) lab.fill("pi_" + name, [&](int x, int y, int z) { return logarithm(x, y, z)[c] / dx; });
    }
  }
  auto row = lab.simulation.measure()["chern_simons"];
  return {row["rate"], row["rate_improved"]};
}

}  // namespace

TEST_CASE("a doublet has the winding number of its map, and a helical field its helicity") {
  for (const auto& [m, degree] : {std::pair{2.0, 1}, {0.5, -2}, {4.0, 0}}) {
    auto found = simulate("ungauged",
                          concat(at_rest::ungauged, at_rest::box, "dt=0.1;measureTopology=true;start.doublet_1_re1=", m,
                                 "-cos(x)-cos(y)-cos(z);start.doublet_1_im1=sin(x);start.doublet_1_re2=sin(y);start."
                                 "doublet_1_im2=sin(z)"))
                     .measure();
    CHECK(found["winding_SU2Doublet_1"]["N_W"] == degree);
    CHECK(found["winding_SU2Doublet_0"]["N_W"] == 0);
  }
  Simulation helical = simulate("abelian", at_rest::abelian + at_rest::box +
                                               "dt=0.1;measureTopology=true;start.U1_0_Ax=cos(z);start.U1_0_Ay=sin(z)");
  CHECK(helical.measure()["helicity_U1_0"]["helicity"] ==
        near(-std::pow(2 * pi, 3) * std::sin(pi / 8) / (pi / 8), 1e-10));
}

TEST_CASE("the path to the pure gauge of a winding gains one Chern-Simons number, less the drift of the lattice") {
  // The numbers are those of a separate code in NumPy, which takes the same path.
  for (const auto& [side, plain, improved] :
       {std::tuple{8, 0.82056, 0.94911}, {12, 0.91636, 0.98636}, {16, 0.95230, 0.99509}}) {
    Laboratory lab("mixed", concat(at_rest::mixed, "kIR=1;dt=0.1;measureTopology=true;N=", side));
    std::array<double, 2> numbers{};
    // Gauss-Legendre with four points.
    for (const auto& [point, weight] : {std::pair{-0.8611363116, 0.3478548451},
                                        {-0.3399810436, 0.6521451549},
                                        {0.3399810436, 0.6521451549},
                                        {0.8611363116, 0.3478548451}}) {
      const std::array<double, 2> rates = rates_towards_pure_gauge(lab, (1 + point) / 2);
      numbers = {numbers[0] + weight / 2 * rates[0], numbers[1] + weight / 2 * rates[1]};
    }
    CHECK(std::abs(numbers[0] - plain) < 1e-5);
    CHECK(std::abs(numbers[1] - improved) < 1e-5);
  }
}

TEST_CASE(
    "an isotropic field has the Chern-Simons number of its ordinary equation, whenever it is measured or resumed") {
  const Scratch scratch;
  const std::string words =
      at_rest::mixed + "N=8;lSide=4;dt=0.01;measureTopology=true;start.SU2_C1x=1;start.SU2_C2y=1;start.SU2_C3z=1;";
  Simulation run = simulate("mixed", words + "tMax=1;evolver=RK4_5");
  run.finish();
  auto found = run.measure()["chern_simons"];
  CHECK(std::abs(found["N_CS"] + 0.7403) < 5e-4);
  CHECK(std::abs(found["N_CS_improved"] + 0.7777) < 5e-4);

  const std::string coarser = words + "tMax=0.3;tTopologyFreq=0.04;";
  Simulation whole = simulate("mixed", coarser + "tOutputFreq=0.03");
  Simulation broken = simulate("mixed", coarser);
  whole.finish();
  broken.advance(0.15);
  broken.save(scratch.path("state.h5"));
  Simulation resumed = Simulation::resume(scratch.path("state.h5"));
  resumed.finish();
  CHECK(resumed.measure()["chern_simons"] == whole.measure()["chern_simons"]);
}

TEST_CASE("a free mode has its unequal-time correlator, also across a resume") {
  const Scratch scratch;
  const std::string words = at_rest::free + at_rest::box +
                            "dt=0.01;evolver=RK4_5;tOutputInfreq=0.5;start.scalar_0=0.1*cos(3*x);"
                            "correlator.c=scalar_0;correlatorTimes=0 0.73;outputfile=";
  run("free", words + scratch.path("whole/") + ";tMax=1.5");
  const double k = 16 / pi * std::sin(3 * pi / 16);
  for (const auto& [r, reference] : {std::pair{0, 0.0}, {1, 0.73}}) {
    const std::vector<Table> blocks = read_blocks(scratch.path(concat("whole/spectra_correlator_c_", r, ".txt")));
    REQUIRE(blocks.size() == 4);
    for (int block = 0; block < 4; ++block) {
      const double expected = 3 * 0.01 * std::cos(k * block / 2) * std::cos(k * reference) / 2;
      if (block / 2.0 < reference) {
        CHECK((std::isnan(blocks[block][2][1]) && std::isnan(blocks[block][2][2])));
        continue;
      }
      CHECK(blocks[block][2][1] == near(expected, 1e-6));
      CHECK(blocks[block][2][2] == near(expected > 0 ? 1 : -1, 1e-12));
      CHECK(std::isnan(blocks[block].back()[2]));
    }
  }
  run("free", words + scratch.path("broken/") + ";tMax=0.9;tBackupFreq=0.8");
  resume(scratch.path("broken/free_backup.h5"), "tMax=1.5");
  CHECK(contents(scratch.path("broken/spectra_correlator_c_1.txt")) ==
        contents(scratch.path("whole/spectra_correlator_c_1.txt")));
  // What was stored is of another formula.
  check_refusals("free", concat("load_file=", scratch.path("broken/free_backup.h5")),
                 {{"correlator.c=2*scalar_0", "before the run's first step"}});
}

TEST_CASE("topology and correlators are refused where they cannot work") {
  check_refusals("free", at_rest::free + "N=4;dx=1;dt=0.1",
                 {{"measureTopology=true", "a doublet or a gauge field"},
                  {"correlator.c=scalar_0", "correlatorTimes is missing"},
                  {"correlator.c=scalar_0;correlatorTimes=-1", "before the run's first step"},
                  {"correlator.c=scalar_0;correlatorTimes=0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16", "limit of 16"}});
}

}  // namespace templat::test
