#include <numbers>

#include "laboratory.hpp"
#include "templat/cosmology/background/background_rows.hpp"

namespace templat::test {
namespace {

using namespace detail;
using std::numbers::pi;

double column_of(Laboratory& lab, const std::string& name) {
  for (const Row& row : all_rows(lab.measured(), lab.universe, 0))
    for (const Quantity& quantity : row.quantities)
      if (quantity.name == name) return quantity.value;
  return std::nan("");
}

/// Large fluctuations of a field that matters to gravity.
const std::string with_curvature =
    "coupled=1;N=6;dx=0.7;f_star=2.435e18;omega_star=1e18;m2=0.5;initial_amplitudes=1e18;initial_momenta=-1e36;"
    "baseSeed=1;";

}  // namespace

TEST_CASE("the non-minimal examples start with their known values") {
  Laboratory quartic("NMC_lphi4", "N=4;kCutOff=0");
  CHECK(quartic.a_dot() == near(0.8270974, 1e-7));
  CHECK(column_of(quartic, "R") == near(4.10454, 1e-5));
  Laboratory plateau("NMC_tanh4_w_mass_P", "N=4;kCutOff=0");
  CHECK(plateau.averages().sums["kinetic"] == near(4.212555e-3, 1e-6));
  CHECK(plateau.averages().sums["potential"] == near(2.148034e-5, 1e-6));
  CHECK(plateau.a_dot() == near(0.03756787, 1e-6));
  CHECK(plateau.scalars().mean_masses_squared()[0] == near(4.69849e-3, 1e-5));
}

TEST_CASE("a coupling of 0, or to a field that is 0, changes nothing" * doctest::test_suite("long")) {
  for (const char* options : {"xis=0;initial_amplitudes=5.6964e18 1e17", "xis=100"}) {
    Laboratory lab("NMC_lphi4", concat("N=2;kCutOff=0;evolver=RK4_5;", options), alone());
    lab.evolve_to(10);
    CHECK(lab.a() == near(10.077156905514, 1e-9));
    CHECK(lab.average(0, lab.phi) == near(-0.101464358721, 1e-8));
  }
}

TEST_CASE("a conformally coupled field is a flat wave over a, with every evolver" * doctest::test_suite("long")) {
  // Matter domination: a = (1 + t / 2)^2, and k = 1.
  const auto error = [](const std::string& evolver, double dt) {
    Laboratory lab(
        "free", concat("coupled=1;xis=1/6;N=4;initial_amplitudes=0;kCutOff=0;fixedBackground=true;H0=1;omegaEoS=0;dx=",
                       format_exactly(std::sqrt(2)), ";dt=", dt, ";evolver=", evolver));
    lab.fill("scalar_0", [](int, int y, int) { return std::cos(pi * y / 2); });
    lab.evolve_to(2);
    CHECK(column_of(lab, "R") == near(3.0 / 64, 1e-13));
    return lab.a() * lab.values("scalar_0")[0] - (std::cos(2.0) + std::sin(2.0));
  };
  for (const char* name : {"LF", "VV2", "PV2", "VV4", "RK2", "RK3_3", "RK4_5"})
    CHECK(std::abs(std::log2(error(name, 0.02) / error(name, 0.01)) - scheme_named(name).order) < 0.15);
  Laboratory radiation("free", "coupled=1;N=4;dx=1;dt=0.1;initial_amplitudes=0;fixedBackground=true;H0=1");
  CHECK(column_of(radiation, "R") == 0);
}

TEST_CASE("the Friedmann constraint of a non-minimal field holds at the start, and then at the order of the evolver") {
  for (const char* options : {"xis=2;alpha=1", "xis=-3;alpha=0;a0=1.4", "xis=2;alpha=0.5;laplacianOrder=4"}) {
    const auto residual = [&](double dt) {
      Laboratory lab("free", concat(with_curvature, options, ";evolver=RK3_3;dt=", dt), alone());
      CHECK(std::abs(column_of(lab, "rel_diff_friedmann")) < 1e-15);
      CHECK(std::abs(column_of(lab, "rhoNMC") / column_of(lab, "E_tot")) > 0.05);
      lab.evolve_to(0.4);
      return column_of(lab, "rel_diff_friedmann");
    };
    CHECK(residual(0.01) / residual(0.005) == near(8, 0.1));
  }
}

TEST_CASE("waves feel the effective Planck mass") {
  // A constant field at rest leaves F = 1 - xi phi^2 = 0.75 and a = 1. Then u' = pi / F, and waves still move at c.
  Laboratory lab("free",
                 "coupled=1;xis=1;f_star=2.435e18;initial_amplitudes=1.2175e18;kCutOff=0;N=4;dx=0.5;dt=0.01;evolver="
                 "RK4_5;withGWs=true");
  lab.fill("piGWs_1", [](int, int, int z) { return std::cos(pi * z / 2); });
  lab.evolve_to(1);
  const double k = 4 * std::sin(pi / 4);
  CHECK(lab.values("fldGWs_1")[0] == near(std::sin(k) / (0.75 * k), 1e-7));
  CHECK(lab.all_spectra().rows.at(0).quantities[1].value == near(std::pow(std::cos(k), 2) / (4 * 0.75), 1e-7));
}

}  // namespace templat::test
