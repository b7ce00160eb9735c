#include <numbers>

#include "laboratory.hpp"
#include "templat/core/log.hpp"

namespace templat::test {
namespace {

using namespace detail;
using std::numbers::pi;

/// The coupling c is alphaLambda, and beta is 4.
const std::string planck_units = "initial_amplitudes=2.435e18;Mass=1.2175e18;kCutOff=0;evolver=RK4_5;";

/// A wave along axis 3 that is `hand` times its own curl.
void set_circular(const Laboratory& lab, const std::string& prefix, int hand, double size, double phase = 0) {
  const double theta = 2 * pi / static_cast<double>(lab.lattice.extent(2));
  lab.fill(prefix + "U1_0_1", [&](int, int, int z) { return size * std::cos(theta * z + phase); });
  lab.fill(prefix + "U1_0_2", [&](int, int, int z) { return -hand * size * std::sin(theta * z + phase); });
}

/// Holds the axion's velocity, by setting its momentum before each stage.
struct SteadyAxion final : Relay {
  double velocity;

  SteadyAxion(Laboratory& its_lab, double its_velocity) : Relay(its_lab), velocity(its_velocity) {}
  Sums stage(const Stage& stage) override {
    lab.fill("pi_scalar_0", [&](int, int, int) { return velocity * std::pow(stage.a, 3); });
    return engine.stage(stage);
  }
};

void evolve_steadily(Laboratory& lab, double velocity, double t) {
  SteadyAxion steady(lab, velocity);
  Evolver evolver(steady, lab.universe.expansion, lab.universe.scheme, lab.evolver.state());
  while (evolver.clock().time() < t - evolver.clock().dt / 2) evolver.step();
}

}  // namespace

TEST_CASE("the axion example starts as known, with a homogeneous axion and the gauge field in the vacuum") {
  Laboratory homogeneous("axionU1_m2phi2", "N=4;kCutOff=0");
  CHECK(homogeneous.averages().sums["kinetic"] == near(0.1814205, 1e-6));
  CHECK(homogeneous.a_dot() == near(0.6653267, 1e-6));
  Laboratory lab("axionU1_m2phi2", "N=8;baseSeed=1");
  CHECK(lab.average(0, lab.rms_phi) == 0);
  CHECK(lab.averages().sums["magnetic"] > 0);
  CHECK(lab.row("gauss_U1_0")[0] < 1e-14);
  Laboratory both("axionU1_m2phi2", "N=8;baseSeed=1;ICtype_S=RandomWithMatter;Mass=1e18");
  CHECK(both.row("gauss_U1_0")[2] > 1);
  CHECK(both.row("gauss_U1_0")[0] < 1e-14);
}

TEST_CASE("an axion's gauge field and a charged scalar can both start in the vacuum, on the Gauss law") {
  const std::string words =
      "alpha=0;f_star=3.4e18;omega_star=1.5e13;N=16;kIR=2;kCutOff=15;evolver=RK3_4;dt=0.005;initial_amplitudes=3.4e18;"
      "cmplx_field_initial_norm=0;cmplx_momentum_initial_norm=0;gU1s=0.3 0.3;baseSeed=1;ICtype_U1=";

  Laboratory both("charged_axion", words + "BunchDavisWithMatter");
  CHECK(both.simulation.warnings().empty());
  Laboratory usual("charged_axion", words + "Default");
  CHECK(contains(join(usual.simulation.warnings(), " "), "ICtype_U1 = BunchDavisWithMatter"));
  Laboratory gauge("charged_axion", words + "BunchDavisTransverseU1");
  // The energies are the axion's two, the charged field's, and the first gauge field's.
  CHECK(both.row("energies")[2] == usual.row("energies")[2]);
  CHECK(both.row("energies")[5] == gauge.row("energies")[5]);
  CHECK(both.row("energies")[2] == near(5.9e-9, 0.1));
  CHECK(both.row("energies")[5] == near(5.1e-9, 0.1));
  CHECK(both.row("gauss_U1_0")[2] > 1);
  CHECK(both.row("gauss_U1_0")[0] < 1e-12);
}

TEST_CASE("in the linear regime, only the axion's own gauge field is left out of the expansion") {
  const auto driving_energies = [](const char* field) {
    Laboratory lab("charged_axion",
                   "f_star=1e18;omega_star=1e18;N=4;dx=1;dt=0.01;evolver=RK2;kCutOff=0;initial_amplitudes=1e18;"
                   "cmplx_field_initial_norm=0;cmplx_momentum_initial_norm=0;tNonLinearAxionU1=1");
    lab.fill(concat("pi_U1_", field, "_3"), [](int, int, int) { return 2.0; });
    lab.fill(concat("U1_", field, "_1"), [](int, int y, int) { return y % 2; });
    const Sums sums = lab.matter->engine().stage({.dt = 0.01});
    return std::vector{sums["electric"], sums["magnetic"]};
  };
  CHECK(driving_energies("0") == std::vector{0.0, 0.0});
  CHECK(driving_energies("1") == std::vector{2.0, 0.5});
}

TEST_CASE("the axion's coupling conserves the energy and the Gauss law, to the order of the evolver") {
  const auto errors = [](const char* evolver, double dt) {
    Laboratory lab(
        "axionU1_m2phi2",
        concat("initial_amplitudes=2.435e18;Mass=1.2175e18;N=6;dx=0.6;alphaLambda_AxionU1=0.5;expansion=false;",
               "tNonLinearAxionU1=-1;ICtype_S=RandomWithMatter;baseSeed=1;initial_momenta=1e36;evolver=", evolver,
               ";dt=", dt));
    const double energy = lab.energy();
    lab.evolve_to(0.2);
    return std::array{lab.energy() - energy, lab.row("gauss_U1_0")[0]};
  };
  for (const char* name : {"RK2", "RK3_3", "RK4_5"})
    for (const int which : {0, 1})
      CHECK(std::log2(errors(name, 0.01)[which] / errors(name, 0.005)[which]) > scheme_named(name).order - 0.15);
}

TEST_CASE("the topological charge is the rate of change of the Chern-Simons number") {
  Laboratory lab("axionU1_m2phi2",
                 planck_units + "N=6;dx=0.6;dt=0.001;alphaLambda_AxionU1=0.5;expansion=false;tNonLinearAxionU1=-1");
  lab.randomise(1);
  // With A in place of its momentum, the charge is twice that number.
  const auto number = [&] {
    Laboratory meter("axionU1_m2phi2", planck_units + "N=6;dx=0.6;dt=0.001;expansion=false");
    for (const char* axis : {"U1_0_1", "U1_0_2", "U1_0_3"})
      for (const char* prefix : {"", "pi_"}) meter.set(concat(prefix, axis), lab.values(axis));
    return meter.row("topological_charges")[0] / 2;
  };
  const double before = number();
  lab.evolve_to(0.001);
  const double charge = lab.row("topological_charges")[0];
  lab.evolve_to(0.002);
  CHECK((number() - before) / 0.002 == near(charge, 1e-4));
}

TEST_CASE("a rolling axion splits the frequencies of the two helicities" * doctest::test_suite("long")) {
  for (const int hand : {1, -1}) {
    Laboratory lab(
        "axionU1_m2phi2",
        planck_units +
            "N=6;dx=0.6;dt=0.02;alphaLambda_AxionU1=2;expansion=false;tNonLinearAxionU1=9;flagChiralPS=true");
    set_circular(lab, "", hand, 1);
    const SpectrumSet chiral = lab.spectra("chiral_U1_0");
    CHECK(chiral.spectra[hand == 1 ? 0 : 1].value[0] == near(1, 1e-13));
    CHECK(chiral.spectra[hand == 1 ? 1 : 0].value[0] < 1e-28);
    evolve_steadily(lab, -1.5, 1);
    const double k = 2 / 0.6 * std::sin(pi / 6);
    const double omega_squared = k * k - hand * 3 * k * std::cos(pi / 6);
    CHECK(lab.values("U1_0_1")[0] ==
          near(hand == 1 ? std::cosh(std::sqrt(-omega_squared)) : std::cos(std::sqrt(omega_squared)), 1e-6));
  }
}

TEST_CASE("until its linear regime ends, the gauge field does not act on the axion or the expansion") {
  const auto evolved = [](double size, double t) {
    Laboratory lab("axionU1_m2phi2",
                   planck_units + "N=4;dx=0.6;dt=0.05;t0=1;tMax=2;tNonLinearAxionU1=0.1;alphaLambda_AxionU1=1");
    for (const char* prefix : {"", "pi_"}) set_circular(lab, prefix, 1, size);
    lab.evolve_to(t);
    return std::array{lab.a(), lab.average(0, lab.phi)};
  };
  CHECK(evolved(1, 1.15) == evolved(0, 1.15));
  for (const int which : {0, 1}) CHECK(std::abs(evolved(1, 1.2)[which] - evolved(0, 1.2)[which]) > 1e-5);
}

TEST_SUITE("long") {
  TEST_CASE("in de Sitter space one helicity is amplified as Anber and Sorbo found") {
    // H = 1 and xi = 2 with the lattice's cosine. The mode starts at k / aH = 200, in its adiabatic vacuum.
    const double k = 200;
    const double xi = 2;
    Laboratory lab(
        "axionU1_m2phi2",
        concat(planck_units, "N=4;dt=0.001;fixedBackground=true;omegaEoS=-1;H0=1.2175e18;alphaLambda_AxionU1=1;",
               "tNonLinearAxionU1=99;tMax=20;dx=", format_exactly(std::sqrt(2) / k)));
    const double omega = std::sqrt(k * k - 2 * xi * k);
    set_circular(lab, "", 1, 1 / std::sqrt(omega));
    set_circular(lab, "pi_", 1, std::sqrt(omega), pi / 2);
    evolve_steadily(lab, -2 * xi * std::sqrt(2), std::log(k));
    CHECK(k * (std::pow(lab.values("U1_0_1")[0], 2) + std::pow(lab.values("U1_0_2")[0], 2)) == near(96.0, 0.005));
  }
}

}  // namespace templat::test
