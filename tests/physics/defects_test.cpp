#include <complex>
#include <numbers>

#include "laboratory.hpp"
#include "templat/model/registry.hpp"

namespace templat::test {
namespace {

using namespace detail;
using std::numbers::pi;

const std::string flat_network =
    "doDiffusion=false;doResolutionPreserving=false;expansion=false;fixedBackground=false;baseSeed=1;";

double structure(Laboratory& lab) { return lab.row("defects").back(); }

void relax(Laboratory& lab, double dt, int steps, const DiffusionObserver& observe = {}) {
  diffuse({.scheme = scheme_named("RK2"), .dt = dt, .steps = steps, .series = {"energies"}}, *lab.matter, observe);
}

/// Strings along axis 3 and their opposites, on a chessboard of four.
void set_strings(const Laboratory& lab, const std::string& real, const std::string& imaginary) {
  const double theta = 2 * pi / static_cast<double>(lab.lattice.extent(0));
  lab.fill(real, [&](int x, int, int) { return 0.5 * std::sin(theta * (x + 0.5)); });
  lab.fill(imaginary, [&](int, int y, int) { return 0.5 * std::sin(theta * (y + 0.5)); });
}

}  // namespace

TEST_CASE("a wall is static, with its tension and its weighted energies") {
  Laboratory lab("defects_ONGlobal", flat_network + "dimensions=1;N=400;lSide=40;laplacianOrder=6;evolver=VV2");
  std::vector<double> walls(400);
  for (int x = 0; x < 400; ++x)
    walls[x] = std::tanh((0.1 * x - 10) / std::sqrt(2)) * std::tanh((30 - 0.1 * x) / std::sqrt(2));
  lab.set("scalar_0", walls);
  const std::vector<double> energies = lab.row("energies");
  for (const int half : {1, 2}) CHECK(energies[half] * 40 == near(2 * std::sqrt(2) / 3, 1e-6));
  const std::vector<double> weighted = lab.row("defects");
  CHECK(weighted[3] / 2 == near(16 * std::sqrt(2) / 35, 2e-3));
  CHECK(weighted[4] == near(-weighted[3], 1e-14));
  lab.evolve_to(72);
  CHECK(relative_difference(lab.values("scalar_0"), walls) < 1e-5);
}

TEST_CASE("the area of flat walls is right for any slant, and the norm has a positive variance") {
  Laboratory lab("defects_ONGlobal", flat_network + "N=32;lSide=16");
  for (const std::array<int, 3>& m : {std::array{1, 0, 0}, {1, 1, 0}, {1, -1, 0}, {1, 1, 1}}) {
    lab.fill("scalar_0",
             [&](int x, int y, int z) { return std::sin(2 * pi * (m[0] * x + m[1] * y + m[2] * z + 0.3) / 32); });
    CHECK(structure(lab) == near(2 * 256 * std::hypot(m[0], m[1], m[2]), 1e-4));
    CHECK(lab.row("norm")[2] == near(0.5 - 4 / (pi * pi), 0.01));
  }
}

TEST_CASE("straight strings and a lattice of monopoles are counted exactly, in any gauge") {
  Laboratory global("defects_ONGlobal", flat_network + "N=10;lSide=5;nFields=2");
  set_strings(global, "scalar_0", "scalar_1");
  CHECK(structure(global) == near(4 * 5 * 2.0 / 3, 1e-14));

  Laboratory local("defects_U1LocalStrings", flat_network + "N=10;lSide=5;gU1s=0.8");
  set_strings(local, "Re_cmplx_scalar_0", "Im_cmplx_scalar_0");
  CHECK(structure(local) == near(4 * 5 * 2.0 / 3, 1e-14));
  const std::vector<double> before = local.row("defects");
  const std::vector<double> real = local.values("Re_cmplx_scalar_0");
  const std::vector<double> imaginary = local.values("Im_cmplx_scalar_0");
  const auto site = [](int x, int y, int z) { return (x % 10 * 10 + y % 10) * 10 + z % 10; };
  const auto angle = [](int n) { return 9 * std::sin(1.0 * n * n); };
  const auto turned = [&](int n) { return std::polar(1.0, 0.8 * angle(n)) * std::complex(real[n], imaginary[n]); };
  local.fill("Re_cmplx_scalar_0", [&](int x, int y, int z) { return turned(site(x, y, z)).real(); });
  local.fill("Im_cmplx_scalar_0", [&](int x, int y, int z) { return turned(site(x, y, z)).imag(); });
  for (int i = 1; i <= 3; ++i)
    local.fill(concat("U1_0_", i), [&](int x, int y, int z) {
      return (angle(site(x + (i == 1), y + (i == 2), z + (i == 3))) - angle(site(x, y, z))) / 0.5;
    });
  CHECK(relative_difference(local.row("defects"), before) < 1e-13);

  Laboratory monopoles("defects_ONGlobal", flat_network + "N=10;lSide=5;nFields=3");
  for (int c = 0; c < 3; ++c)
    monopoles.fill(concat("scalar_", c), [&](int x, int y, int z) {
      return std::sin(pi * (std::array{x, y, z}[c] + 0.3 + 0.17 * c) / 5);
    });
  CHECK(structure(monopoles) == 8);
}

TEST_CASE("masked spectra leave out the cores") {
  Laboratory lab("defects_ONGlobal", flat_network + "N=8;lSide=4;nFields=2;maskDefectCores=true");
  // In the vacuum nothing is masked. At the top of the potential everything is.
  lab.fill("scalar_0", [](int x, int, int) { return std::cos(pi * x / 4); });
  lab.fill("scalar_1", [](int x, int, int) { return std::sin(pi * x / 4); });
  lab.fill("pi_scalar_1", [](int, int y, int) { return std::sin(pi * y / 2); });
  CHECK(lab.spectra("masked").spectra[0].value[0] == near(1, 1e-13));
  CHECK(lab.spectra("masked").spectra[1].value[1] == near(1, 1e-13));
  for (const char* name : {"scalar_0", "scalar_1"}) lab.fill(name, [](int, int, int) { return 0; });
  CHECK(lab.spectra("masked").spectra[1].value[1] == 0);
  CHECK(lab.spectra("norm").spectra[1].value[1] == near(1, 1e-13));
}

TEST_CASE("diffusion never raises the energy, takes as many steps as asked, and ends at rest") {
  for (const char* model : {"defects_ONGlobal", "defects_U1LocalStrings"}) {
    Laboratory lab(model, flat_network + "N=8;lSide=4;lcorr=0.7");
    std::vector<double> times;
    double energy = HUGE_VAL;
    relax(lab, 0.02, 30, [&](double s, const std::vector<Row>& rows, bool /*snapshots*/) {
      times.push_back(s);
      CHECK(rows.back().quantities.back().value < std::exchange(energy, rows.back().quantities.back().value));
    });
    CHECK(times.size() == 31);
    CHECK(lab.energy() == energy);
    CHECK(lab.averages().sums["kinetic"] + lab.averages().sums["electric"] == 0);
  }
}

TEST_CASE("the couplings stretch as known, and every evolver keeps its order across their last change" *
          doctest::test_suite("long")) {
  for (const char* s : {"-1", "0"}) {
    const Laboratory lab("defects_ONGlobal", concat("N=4;doDiffusion=false;sRP=", s));

    const double a = lab.universe.expansion.prescribed_a(102);
    CHECK(lab.scalars().physics.stretch(a) == near(0.470973, 1e-6));
    if (*s == '-') CHECK(lab.universe.expansion.kinks[1] == near(84.498521, 1e-7));
  }
  const auto evolved = [](const std::string& model, const std::string& evolver, int steps) {
    Laboratory lab(
        model,
        concat("N=4;lSide=4;lcorr=1;baseSeed=1;doDiffusion=false;t0=1;tRP0=1.1;tRPMax=1.5333;sRP=-1;evolver=", evolver,
               ";dt=", 0.8 / steps),
        alone());
    lab.evolve_to(1.8);
    const bool local = contains(model, "U1");
    if (local && !evolver.starts_with("RK")) CHECK(lab.row("gauss_U1_0")[0] < 1e-13);
    return lab.values(local ? "U1_0_2" : "scalar_0");
  };
  for (const char* model : {"defects_ONGlobal", "defects_U1LocalStrings"}) {
    const std::vector<double> exact = evolved(model, "VV8", 40);
    for (const char* name : {"LF", "VV2", "PV2", "VV4", "PV4", "RK2", "RK3_3", "RK4_5"}) {
      const double order = std::log2(relative_difference(evolved(model, name, 80), exact) /
                                     relative_difference(evolved(model, name, 160), exact));
      CHECK_MESSAGE(order > scheme_named(name).order - 0.25, concat(model, " ", name));
    }
  }
}

TEST_CASE("waves leave the matter alone where the couplings change") {
  for (const char* evolver : {"PV2", "PV4", "VV4", "LF"}) {
    const auto evolved = [&](const char* waves) {
      Laboratory lab(
          "defects_U1LocalStrings",
          concat("N=4;lSide=4;lcorr=1;baseSeed=1;doDiffusion=false;t0=1;tRP0=1.1;tRPMax=1.23;sRP=-1;dt=0.05;",
                 "evolver=", evolver, waves),
          alone());
      lab.evolve_to(1.5);
      return lab.values("U1_0_2");
    };
    CHECK_MESSAGE(evolved(";withGWs=true;doLFforGWs=false") == evolved(""), concat(evolver));
  }
}

TEST_CASE("the bias acts on walls unstretched, and defects can drive their own expansion") {
  Laboratory biased("defects_ONGlobal", "N=4;doDiffusion=false;lambda=0.5;qbias=0.01;sRP=0;tRP0=35");
  biased.fill("scalar_0", [](int, int, int) { return 2; });
  CHECK(biased.row("energies")[2] == near(0.25 * 9 / 4 + 0.02 * 8, 1e-14));

  const auto residual = [](double dt) {
    Laboratory lab("defects_U1LocalStrings",
                   concat("N=6;lSide=4;lcorr=1;baseSeed=1;vev=2e18;fixedBackground=false;doResolutionPreserving=false;",
                          "tmaxdiff=0.1;evolver=VV2;dt=", dt));
    lab.evolve_to(71);
    return std::pow(lab.a_dot(), 2) / lab.constrained_a_dot_squared() - 1;
  };
  CHECK(residual(0.02) / residual(0.01) == near(4, 0.02));
}

TEST_SUITE("long") {
  TEST_CASE("the starts have their variances, and the densities of defects that Gaussian fields have") {
    const std::string box = flat_network + "N=96;lSide=48;lcorr=2;";
    const double volume = 48 * 48 * 48;
    Laboratory walls("defects_ONGlobal", box + "nFields=1");
    CHECK(walls.row("norm")[1] == near(1, 0.1));
    CHECK(structure(walls) / volume == near(1 / pi, 0.05));
    Laboratory strings("defects_ONGlobal", box + "nFields=2");
    CHECK(strings.row("norm")[1] == near(1, 0.1));
    CHECK(structure(strings) / volume == near(1 / (4 * pi), 0.05));
    Laboratory monopoles("defects_ONGlobal", box + "nFields=3");
    CHECK(structure(monopoles) / volume == near(1 / (8 * pi * pi), 0.1));
    Laboratory local("defects_U1LocalStrings", box + "gU1s=1");
    CHECK(local.row("norm_cmplx_scalar_0")[2] == near(0.5, 0.1));
    CHECK(structure(local) / volume == near(1 / (4 * pi), 0.05));

    const std::string white = flat_network + "N=32;lSide=16;lambda=0.5;deltaNoise=0.1;";
    CHECK(Laboratory("defects_ONGlobal", white + "nFields=2;ICtype_S=DefectsWhiteNoise").row("norm")[1] ==
          near(0.02, 0.02));
    CHECK(Laboratory("defects_U1LocalStrings", white + "ICtype_U1=DefectsWhiteNoise").row("norm_cmplx_scalar_0")[2] ==
          near(0.02, 0.02));
  }

  TEST_CASE("a spherical wall shrinks by its curvature") {
    Laboratory lab("defects_ONGlobal", flat_network + "N=64;lSide=32");
    lab.fill("scalar_0", [](int x, int y, int z) {
      return std::tanh((0.5 * std::hypot(x - 32, y - 32, z - 32) - 12) / std::sqrt(2));
    });
    relax(lab, 0.025, 400);
    CHECK(structure(lab) / (4 * pi) == near(144 - 4 * 10, 0.015));
  }

  TEST_CASE("relaxed critical strings have the Bogomolny tension and one quantum of flux") {
    Laboratory lab("defects_U1LocalStrings", flat_network + "N=48;lSide=24;lambda=2;gU1s=2");
    set_strings(lab, "Re_cmplx_scalar_0", "Im_cmplx_scalar_0");
    relax(lab, 0.03, 600);
    CHECK(lab.energy() * 24 * 24 / 4 == near(pi, 0.015));
    CHECK(lab.row("norm_U1_0")[1] * 24 * 24 / 4 == near(pi, 0.01));
  }

  TEST_CASE("every example runs") {
    for (const auto& [model, entry] : registered_models()) {
      if (entry.example.empty()) continue;
      const Scratch out;
      const bool defects = model.starts_with("defects");
      run(model, concat("N=12;outputfile=", out.path(), defects ? ";lSide=6;tMax=72;tmaxdiff=1" : ";tMax=0.5"));
      CHECK(std::isfinite(read_table(out.path("average_energies.txt")).back().back()));
    }
  }
}

}  // namespace templat::test
