#include <numbers>
#include <numeric>

#include "physics/gauge_matrices.hpp"

namespace templat::test {
namespace {

using namespace detail;
using std::numbers::pi;

/// Leaves the state closed, with the momenta at the time of the fields unless the evolver is leapfrog.
void take_steps(Laboratory& lab, int steps) {
  for (int step = 1; step <= steps; ++step) lab.evolver.step(step == steps ? Then::save : Then::go_on);
}

/// A_3, or the third colour of the links along axis 3, as `size` times the lowest cosine along axis 1.
void set_wave(const Laboratory& lab, bool coloured, double size) {
  const auto wave = [&](int x, int, int) {
    return size * std::cos(2 * pi * x / static_cast<double>(lab.lattice.extent(0)));
  };
  lab.fill(coloured ? "SU2Fld_0_3_3" : "U1_0_3", wave);
}

double wave_at_origin(const Laboratory& lab, bool coloured) {
  return lab.values(coloured ? "SU2Fld_0_3_3" : "U1_0_3")[0];
}

}  // namespace

TEST_CASE("every evolver keeps the Gauss laws at each site, and the links on the group") {
  for (const char* options : {"evolver=VV2;dt=0.1", "evolver=VV2;dt=0.02;alpha=0", "evolver=LF;dt=0.1",
                              "evolver=PV2;dt=0.1;alpha=0.5", "evolver=VV4;dt=0.05", "evolver=PV6;dt=0.05"}) {
    CAPTURE(options);
    Laboratory lab("mixed", concat(mixed_setting, "N=6;lambda=0.1;", options));
    lab.randomise(0.7);
    const std::vector<double> before = GaugeMatrices(lab).gauss_residuals();
    take_steps(lab, contains(options, "PV6") ? 10 : 120);
    CHECK(relative_difference(GaugeMatrices(lab).gauss_residuals(), before) < 3e-14);
    std::vector<double> norms(lab.lattice.sites());
    for (int c = 0; c < 4; ++c) {
      const std::vector<double> parts = lab.values(concat("SU2Fld_0_2_", c));
      for (std::size_t site = 0; site < norms.size(); ++site) norms[site] += parts[site] * parts[site];
    }
    CHECK(relative_difference(norms, std::vector(norms.size(), 1.0)) < 1e-15);
  }
}

TEST_CASE("the energy error of gauge fields falls at the order of the evolver" * doctest::test_suite("long")) {
  const auto error = [](const std::string& evolver, int steps) {
    Laboratory lab("mixed", concat(mixed_setting, "N=6;lambda=0.1;alpha=0.5;evolver=", evolver, ";dt=", 0.4 / steps));
    lab.randomise(0.7);
    const double before = lab.energy();
    lab.evolve_to(0.4);
    return lab.energy() - before;
  };
  for (const char* evolver : {"LF", "VV2", "PV2"}) CHECK(error(evolver, 40) / error(evolver, 80) == near(4, 0.01));
  for (const char* evolver : {"VV4", "PV4"}) CHECK(error(evolver, 20) / error(evolver, 40) == near(16, 0.05));
}

TEST_CASE("Runge-Kutta has its full order for links, and breaks the Gauss laws only at that order" *
          doctest::test_suite("long")) {
  struct Errors {
    double link;
    double gauss;
  };
  const auto evolved = [](const std::string& evolver, int steps) {
    auto lab = std::make_unique<Laboratory>(
        "mixed", concat(mixed_setting, "N=4;lambda=0.1;alpha=0.5;evolver=", evolver, ";dt=", 0.4 / steps), alone());
    lab->randomise(0.7);
    take_steps(*lab, steps);
    return lab;
  };
  const auto exact = evolved("VV8", 20);
  const auto errors = [&](const std::string& evolver, int steps) {
    const auto lab = evolved(evolver, steps);
    return Errors{relative_difference(lab->values("SU2Fld_0_1_2"), exact->values("SU2Fld_0_1_2")),
                  relative_difference(GaugeMatrices(*lab).gauss_residuals(), GaugeMatrices(*exact).gauss_residuals())};
  };
  for (const char* name : {"RK2", "RK3_3", "RK3_4", "RK4_5"}) {
    const Errors coarse = errors(name, 40);
    const Errors fine = errors(name, 80);
    CHECK(std::log2(coarse.link / fine.link) > scheme_named(name).order - 0.1);
    CHECK(std::log2(coarse.gauss / fine.gauss) > scheme_named(name).order - 0.1);
  }
}

TEST_CASE("with gauge fields, the Friedmann residual falls at the order of the evolver" * doctest::test_suite("long")) {
  const auto residual = [](const char* evolver, double dt) {
    Laboratory lab(
        "mixed",
        concat("N=6;dx=0.6;a0=1.3;alpha=0.5;f_star=1e18;omega_star=1e18;lambda=0.1;gU1s=0.7 0.5;baseSeed=1;",
               "initial_amplitudes=1e18;cmplx_field_initial_norm=1e18 0;cmplx_momentum_initial_norm=0 0;",
               "SU2Doublet_initial_norm=1e18;SU2Doublet_initial_momenta_norm=0;evolver=", evolver, ";dt=", dt));
    lab.evolve_to(0.4);
    return std::pow(lab.a_dot(), 2) / lab.constrained_a_dot_squared() - 1;
  };
  for (const char* evolver : {"LF", "VV2", "PV2"})
    CHECK(residual(evolver, 0.01) / residual(evolver, 0.005) == near(4, 0.02));
}

TEST_CASE("energies and waves are gauge invariant, before and after evolving") {
  const std::string words = mixed_setting + "N=5;lambda=0.1;dt=0.05;evolver=VV2;alpha=0.5;withGWs=true";
  Laboratory lab("mixed", words);
  Laboratory transformed("mixed", words);
  lab.randomise(0.7);
  GaugeMatrices(lab).transform_into(transformed);
  CHECK(relative_difference(transformed.values("SU2Fld_0_1_1"), lab.values("SU2Fld_0_1_1")) > 0.5);
  for (const double t : {0.0, 1.0}) {
    lab.evolve_to(t);
    transformed.evolve_to(t);
    const std::vector<double> energies = lab.row("energies");
    const std::vector<double> others = transformed.row("energies");
    CHECK(energies.size() == 16);
    for (std::size_t j = 0; j < energies.size(); ++j) CHECK(others[j] == near(energies[j], 1e-13));
    CHECK(relative_difference(transformed.row("topological_charges"), lab.row("topological_charges")) < 1e-13);
  }
  for (int c = 0; c < 5; ++c)
    CHECK(relative_difference(transformed.values(concat("piGWs_", c)), lab.values(concat("piGWs_", c))) < 1e-13);
}

TEST_CASE("transverse waves have the lattice's frequency, and the mass that a charged field gives them") {
  struct Known {
    bool coloured;
    const char* condensate;
    double mass_squared;
  };
  const double beta = 2.25;
  for (const auto& [coloured, condensate, mass_squared] :
       {Known{false, "scalar_0", 0}, Known{true, "scalar_0", 0},
        Known{false, "Im_cmplx_scalar_0", 2 * beta * 0.7 * 0.7 * 0.64},
        Known{true, "SU2Doublet_0_2", beta * 0.81 * 0.64 / 2}}) {
    const double dt = 0.05;
    Laboratory lab("mixed", concat(mixed_setting.substr(0, mixed_setting.find("SU2DoubletU1")),
                                   "SU2DoubletU1_charges=0 0;N=6;alpha=0.5;evolver=VV2;dt=", dt));
    lab.fill(condensate, [](int, int, int) { return 0.8; });
    set_wave(lab, coloured, 1e-8);
    take_steps(lab, 50);
    const double a = 1.7;
    const double omega = std::sqrt(std::pow(2 / 0.6 * std::sin(pi / 6), 2) / a + a * mass_squared);
    CHECK(wave_at_origin(lab, coloured) == near(1e-8 * std::cos(100 * std::asin(omega * dt / 2)), 1e-10));
  }
}

TEST_CASE("in conformal time, free gauge fields do not feel the expansion") {
  const auto scaled_energies = [](const std::string& expansion) {
    Laboratory lab("mixed", concat("N=5;dt=0.05;evolver=VV2;", mixed_setting.substr(mixed_setting.find("f_star")),
                                   "dx=0.6;", expansion));
    set_wave(lab, false, 0.3);
    lab.fill("pi_SU2Fld_0_2_1", [](int x, int, int z) { return std::sin(x + 2.0 * z); });
    lab.evolve_to(2);
    std::vector<double> energies = lab.row("energies");
    for (double& energy : energies) energy *= std::pow(lab.a(), 4);
    return energies;
  };
  CHECK(relative_difference(scaled_energies("fixedBackground=true;H0=1"), scaled_energies("expansion=false")) < 1e-14);
}

TEST_CASE("gauge fields resonate with the Floquet exponent of the Lame equation" * doctest::test_suite("long")) {
  // q = 1 and kappa^2 = 0.229, in the time sqrt(2) t. With a constant a, it is the time a t, and k / a counts.
  const double period = 7.416298709 / std::sqrt(2.0) / 1.7;
  const double dx = std::sqrt(2.0) / (1.7 * std::sqrt(2 * 0.229));
  for (const bool coloured : {false, true}) {
    const char* const norm =
        "=1;cmplx_momentum_initial_norm=0 0;SU2Doublet_initial_momenta_norm=0;initial_amplitudes=0";
    Laboratory lab(
        "mixed",
        concat("N=4;a0=1.7;lambda=1;kCutOff=0;evolver=VV4;dx=", format_exactly(dx),
               ";dt=", format_exactly(period / 200),
               coloured ? ";gU1s=0 0;gSU2s=2;cmplx_field_initial_norm=0 0;SU2Doublet_initial_norm" + std::string(norm)
                        : ";SU2Doublet_initial_norm=0;cmplx_field_initial_norm=1 0;omega_star" + std::string(norm)),
        alone());
    set_wave(lab, coloured, 1e-12);
    take_steps(lab, 1000);
    const double before = wave_at_origin(lab, coloured);
    take_steps(lab, 200);
    CHECK(std::log(std::abs(wave_at_origin(lab, coloured) / before)) / 7.416298709 == near(0.14699, 1e-3));
  }
}

TEST_CASE("a link follows the exponential map") {
  // The rotation angle is 2 g dx p dt = 0.1 a step.
  Laboratory lab("mixed", mixed_setting + "N=4;dt=0.1;evolver=LF");
  lab.fill("pi_SU2Fld_0_1_2", [](int, int, int) { return 0.5 / (0.9 * 0.6); });
  take_steps(lab, 100);
  CHECK(lab.values("SU2Fld_0_1_0")[5] == near(std::cos(5.0), 1e-13));
  CHECK(lab.values("SU2Fld_0_1_2")[5] == near(std::sin(5.0), 1e-13));
}

TEST_CASE("the magnetic energy of a plaquette angle of 1e-9 is not lost to rounding") {
  for (const char* precision : {"double", "float"}) {
    Laboratory lab("mixed", concat(mixed_setting, "N=4;dt=0.1;precision=", precision));
    // Each plaquette in the plane (1, 2) has the angle 1e-9 or its negative.
    lab.fill("SU2Fld_0_2_3", [](int x, int, int) { return x % 2 * 0.5e-9; });
    const double expected = 2.5e-19 * 4 / std::pow(0.9 * 0.36, 2) / (2 * 2.25);
    CHECK(lab.averages().sums["magnetic"] == near(expected, 1e-6));
    CHECK(lab.matter->engine().sums({1.7, 0})["magnetic"] == near(expected, 1e-6));
  }
}

TEST_CASE("gauge runs have the same bits on any ranks, however often they are measured, and float follows double") {
  for (const char* options : {"N=7;evolver=LF", "N=9;evolver=VV4;precision=float", "N=6;evolver=PV2;doLFforGWs=false",
                              "N=6;evolver=RK3_3;doLFforGWs=false", "N=5;evolver=RK2"}) {
    CAPTURE(options);
    const std::string words = concat(mixed_setting, "lambda=0.1;dt=0.02;withGWs=true;", options);
    Laboratory shared("mixed", words);
    Laboratory single("mixed", words, alone());
    shared.randomise(0.7);
    single.randomise(0.7);
    take_steps(shared, 6);
    for (int step = 0; step < 5; ++step) {
      single.evolver.step(step == 2 ? Then::save : Then::measure);
      single.evolver.open();
      single.spectra();
    }
    take_steps(single, 1);
    for (const std::string& name : shared.array_names()) CHECK(shared.values(name) == single.values(name));
    shared.evolver.open();
    single.evolver.open();
    for (const char* series : {"energies", "gauss_U1_1", "gauss_SU2_0", "topological_charges", "norm_SU2Doublet_0"})
      CHECK(shared.row(series) == single.row(series));
    CHECK(relative_difference(shared.spectra("energy_gws").spectra[0].value,
                              single.spectra("energy_gws").spectra[0].value) < 1e-5);
  }
  const auto state = [](const char* precision) {
    Laboratory lab("mixed", concat(mixed_setting, "N=9;lambda=0.1;dt=0.02;withGWs=true;precision=", precision));
    lab.randomise(0.7);
    take_steps(lab, 20);
    return Table{lab.values("pi_SU2Fld_0_3_1"), lab.values("pi_U1_1_2"), lab.values("piGWs_3"),
                 lab.values("SU2Doublet_0_1")};
  };
  const Table single = state("float");
  const Table twice = state("double");
  for (std::size_t array = 0; array < twice.size(); ++array)
    CHECK(relative_difference(single[array], twice[array]) < 1e-5);
}

TEST_CASE("each energy snapshot's mean is its column of the averages") {
  Laboratory lab("mixed", mixed_setting + "N=5;lambda=0.1;dt=0.02");
  lab.randomise(0.7);
  lab.evolve_to(0.1);
  const std::vector<double> energies = lab.row("energies");
  const auto means = [&](const std::string& label) {
    std::vector<double> found;
    lab.matter->snapshot(label, lab.evolver.moment(), [&](const NamedBlock& array) {
      const std::vector<double> values = lab.gather(array.block);
      found.push_back(std::accumulate(values.begin(), values.end(), 0.0) / 125);
    });
    return found;
  };
  const std::map<std::string, std::vector<int>> columns{
      {"E_S", {0}}, {"E_CS", {2, 4}}, {"E_SU2D", {6}}, {"E_A", {8, 10}}, {"E_B", {12}}};
  for (const auto& [stem, kinetic] : columns)
    for (const int gradient : {0, 1}) {
      std::vector<double> expected;
      for (const int column : kinetic) expected.push_back(energies[column + gradient]);
      CHECK(relative_difference(means(stem + (gradient == 1 ? "_G" : "_K")), expected) < 1e-14);
    }
  CHECK(means("E_V").at(0) == near(energies[14] + energies[15], 1e-14));
  CHECK(means("E").at(0) == near(lab.energy(), 1e-14));
  CHECK(means("CS").at(1) == near(lab.row("norm_cmplx_scalar_1")[0], 1e-14));
}

TEST_CASE("the topological charge of a helical wave is its E.B, with the lattice's cosine") {
  Laboratory lab("mixed", mixed_setting + "N=6;dt=0.02");
  for (const char* prefix : {"", "pi_"}) {
    lab.fill(concat(prefix, "U1_1_1"), [](int, int, int z) { return std::cos(pi * z / 3); });
    lab.fill(concat(prefix, "U1_1_2"), [](int, int, int z) { return -std::sin(pi * z / 3); });
  }
  const double charge = std::sin(pi / 3) / 0.6;
  CHECK(relative_difference(lab.row("topological_charges"), {0, 0, charge, charge * charge}) < 1e-14);
}

TEST_SUITE("long") {
  TEST_CASE("links stay on the group over a million drifts, in float too") {
    Laboratory lab("lphi4SU2U1", "N=2;kCutOff=0;precision=float;gSU2s=1");
    lab.randomise(1);
    for (int step = 0; step < (on_gpu ? 50'000 : 1'000'000); ++step) lab.matter->engine().drift({0.01});
    double norm = 0;
    for (int c = 0; c < 4; ++c) norm += std::pow(lab.values(concat("SU2Fld_0_3_", c))[3], 2);
    CHECK(std::abs(norm - 1) < 3e-7);
  }
}

}  // namespace templat::test
