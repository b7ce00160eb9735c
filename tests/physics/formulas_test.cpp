// Starts, friction, noise and expansions that are given by formulas.

#include <numbers>

#include "laboratory.hpp"

namespace templat::test {
namespace {

using namespace detail;
using std::numbers::pi;

const std::string empty = "initial_amplitudes=0;kCutOff=0;baseSeed=3;";
const std::string flat = empty + "expansion=false;";
/// In Planck units and cosmic time.
const std::string gravitating = "N=4;dx=100;kCutOff=0;alpha=0;f_star=2.435e18;omega_star=2.435e18;";

/// The sum of `term` over the lengths of the lattice's wavevectors, but for zero.
double sum_over_modes(int n, double k_ir, const std::function<double(double)>& term) {
  double sum = 0;
  for (int site = 1; site < n * n * n; ++site) {
    const auto signed_part = [&](int index) { return std::min(index % n, n - index % n); };
    sum += term(k_ir * std::hypot(signed_part(site), signed_part(site / n), signed_part(site / (n * n))));
  }
  return sum;
}

}  // namespace

TEST_CASE("starts add to each other and to the homogeneous values") {
  const Scratch scratch;
  run("free", concat(flat, "N=8;dx=0.5;dt=0.1;tMax=0;start.scalar_0=z^2+(x>9)*sqrt(x-9);outputfile=", scratch.path(),
                     ";save_dir=", scratch.path()));
  const Laboratory lab(
      "free", concat("N=8;dx=0.5;dt=0.1;kCutOff=0;a0=2;initial_amplitudes=3;m2=4;start.scalar_0=m2*x+sin(2*pi*y/L);",
                     "start.scalar_0_dot=y;startArray.scalar_0=", final_state(scratch.path()), ":scalar_0(x)"));
  const std::vector<double> phi = lab.values("scalar_0");
  const std::vector<double> momenta = lab.values("pi_scalar_0");
  for (const auto& [x, y, z] : {std::array{0, 0, 0}, {7, 2, 5}, {3, 7, 1}}) {
    CHECK(phi[64 * x + 8 * y + z] == near(3 + 2 * x + std::sin(pi * y / 4) + z * z / 4.0, 1e-14));
    CHECK(momenta[64 * x + 8 * y + z] == 4 * 0.5 * y);
  }
  CHECK(contains(error_of([&] {
                   Laboratory("free", concat(flat, "N=4;dx=1;dt=0.1;startArray.scalar_0=", final_state(scratch.path()),
                                             ":scalar_0(x)"));
                 }),
                 "scalar_0(x)"));
}

TEST_CASE("a start has the spectrum of its formula or table, in any dimension") {
  const Scratch scratch;
  const std::string table = scratch.write("spectrum.csv", "k,variance\n1,0.5\n\n2,0.5\n3,0.5\n");
  // 0.5 for each ln k from 1 to 3.
  for (const auto& [lattice, scatter] : {std::pair{"N=64;kIR=0.1", 0.03},
                                         {"dimensions=2;N=256;kIR=0.025", 0.03},
                                         {"dimensions=1;N=16384;kIR=0.0004", 0.05}})
    for (const std::string& start :
         {std::string("startSpectrum.scalar_0=0.5*(k>1)*(k<3)"), "startSpectrumTable.scalar_0=" + table}) {
      Laboratory lab("free", concat(flat, "dt=0.01;", lattice, ";", start));
      CHECK(lab.average(0, Laboratory::phi_squared) == near(0.5 * std::log(3), scatter));
      CHECK(lab.average(0, Laboratory::derivative_squared) == 0);
    }
}

TEST_CASE("a thermal start has the Bose-Einstein variances") {
  Laboratory lab("free", empty + "N=32;kIR=0.2;dt=0.01;m2=1;f_star=10;a0=2;startTemperature.scalar_0=1.5");
  // In conformal time, a phi is a flat field of the mass a m and the temperature a T.
  const auto variance = [](int power) {
    return sum_over_modes(
               32, 0.2,
               [&](double k) { return std::pow(std::hypot(k, 2), power) / std::expm1(std::hypot(k, 2) / 3); }) /
           (std::pow(2 * pi / 0.2, 3) * 100 * 4);
  };
  CHECK(lab.average(0, Laboratory::phi_squared) == near(variance(-1), 0.03));
  CHECK(lab.average(0, Laboratory::derivative_squared) == near(variance(1), 0.03));
}

TEST_CASE("a bubble wraps around the box") {
  const Laboratory lab("free", flat + "N=16;dx=1;dt=0.1;startBubbles.scalar_0=1, 3, 0.5, 2, 15 0 1");
  const std::vector<double> phi = lab.values("scalar_0");
  CHECK(phi[256 * 2 + 1] == near(1, 1e-14));
  CHECK(phi[256 * 15 + 16 * 14 + 1] == near(1 + std::tanh(2), 1e-14));
}

TEST_CASE("friction damps an oscillator as its formula says, with every kind of evolver" *
          doctest::test_suite("long")) {
  for (const std::string evolver : {"LF", "VV4", "PV2", "RK3_4"}) {
    CAPTURE(evolver);
    Laboratory damped(
        "free", concat("N=4;dx=1;kCutOff=0;expansion=false;dt=0.005;initial_amplitudes=1;initial_momenta=-0.3;m2=1.09;",
                       "friction.scalar_0=0.6;evolver=", evolver));
    damped.evolve_to(3);
    CHECK(damped.average(0, Laboratory::phi) == near(std::exp(-0.9) * std::cos(3), 2e-5));
    // With a = 1 + t in conformal time, a^2 phi' falls as exp(-integral of Gamma a).
    Laboratory sliding(
        "free",
        concat(empty, "N=4;dx=1;dt=0.005;initial_momenta=1;scaleFactor=1+t;friction.scalar_0=2*t/a;evolver=", evolver));
    sliding.evolve_to(1);
    CHECK(sliding.average(0, Laboratory::derivative) == near(std::exp(-1) / 4, 2e-5));
  }
}

TEST_CASE("a decaying field heats a bath, which takes over the expansion" * doctest::test_suite("long")) {
  const Scratch scratch;
  const std::string decay =
      gravitating +
      "m2=1;initial_amplitudes=2e18;friction.scalar_0=0.5;bath=true;dt=0.005;tOutputFreq=1;tOutputInfreq=100;";
  run("free", concat(decay, "tMax=60;outputfile=", scratch.path("whole/")));
  const Table energies = read_table(scratch.path("whole/average_energies.txt"));
  const Table scale = read_table(scratch.path("whole/average_scale_factor.txt"));
  CHECK(energies[60][4] == near(energies[60][5], 1e-7));
  CHECK(1 / scale[60][3] - 1 / scale[50][3] == near(20, 1e-4));  // H = 1 / 2t
  for (const auto& row : read_table(scratch.path("whole/average_energy_conservation.txt")))
    CHECK(std::abs(row[1]) < 1e-4);

  run("free", concat(decay, "tMax=3;tBackupFreq=2;outputfile=", scratch.path("broken/")));
  resume(scratch.path("broken/free_backup.h5"), "tMax=60;tBackupFreq=100");
  CHECK(contents(scratch.path("broken/average_energies.txt")) == contents(scratch.path("whole/average_energies.txt")));
}

TEST_CASE("noise brings equipartition, with the same bits on any ranks") {
  const std::string words = flat + "N=12;dx=0.5;dt=0.02;m2=4;f_star=3;friction.scalar_0=2;noiseTemperature=0.7";
  Laboratory shared("free", words);
  Laboratory single("free", words, alone());
  shared.evolve_to(0.1);
  single.evolve_to(0.1);
  CHECK(shared.values("scalar_0") == single.values("scalar_0"));
  std::array<double, 2> energies{};
  for (int t = 4; t < 14; ++t) {
    single.evolve_to(t);
    const std::vector<double> row = single.row("energies");
    energies = {energies[0] + row[0] / 10, energies[1] + (row[1] + row[2]) / 10};
  }
  for (const double energy : energies) CHECK(energy * 9 * 0.125 == near(0.35, 0.03));
}

TEST_CASE("an expansion may be a formula, a table or stages") {
  const Scratch scratch;
  std::string rows;
  for (int row = -20; row <= 60; ++row) rows += concat(row / 20.0, " ", format_exactly(std::exp(row / 40.0)), "\n");
  // A free homogeneous field has a^3 phi' = 1 in cosmic time.
  const std::string sliding = empty + "N=4;dx=1;alpha=0;dt=0.03;tMax=2.1;evolver=VV6;initial_momenta=1;";
  for (const std::string& given :
       {std::string("scaleFactor=exp(t/2)"), "scaleFactorTable=" + scratch.write("a.txt", rows)}) {
    Laboratory lab("free", sliding + given);
    lab.evolve_to(2.1);
    CHECK(lab.average(0, Laboratory::phi) == near(-std::expm1(-3.15) / 1.5, 1e-7));
    CHECK(lab.a_dot() == near(std::exp(1.05) / 2, 1e-7));
  }
  // Matter, with a^3 = (1 + t)^2, until t = 1, which is inside a step. Then radiation, from H = 1/3.
  Laboratory staged("free", sliding + "H0=2/3;expansionStages=0 1 1/3");
  staged.evolve_to(2.1);
  const double growth = std::sqrt(1 + 2 * 1.1 / 3);
  CHECK(staged.a() == near(std::cbrt(4) * growth, 1e-13));
  CHECK(staged.average(0, Laboratory::phi) == near(0.5 + 0.75 * (1 - 1 / growth), 1e-9));
}

TEST_CASE("a run may start where inflation ends") {
  // For m^2 phi^2 / 2 that is phi = 1.009 m_p (Ellis et al., arXiv:1505.06986), with phi'^2 = V.
  Laboratory lab("free", gravitating + "m2=1;dt=0.01;initial_amplitudes=3e19;startAtEndOfInflation=true");
  const double phi = lab.average(0, Laboratory::phi);
  CHECK(phi == near(1.009, 1e-3));
  CHECK(lab.average(0, Laboratory::derivative) == near(-phi / std::sqrt(2), 1e-9));
}

TEST_CASE("formulas and combinations that cannot work are refused with the reason") {
  for (const auto& [words, reason] : KeyValues{{"start.scalar_0=sin(w)", "character 5: the name 'w'"},
                                               {"start.scalar_1=x", "nearest is start.scalar_0"},
                                               {"start.scalar_0=z;dimensions=2", "z has no value in this key"},
                                               {"startSpectrum.scalar_0=1-k", "not negative"},
                                               {"startBubbles.scalar_0=2 1 1 1 0 0 0", "3 coordinates for each"},
                                               {"bath=true", "needs a friction"},
                                               {"friction.scalar_0=1;coupled=1;xis=1;evolver=RK4_5", "non-minimal"},
                                               {"scaleFactor=t", "no positive"},
                                               {"scaleFactor=1;expansion=false", "contradicts"},
                                               {"scaleFactor=1;H0=1;expansionStages=0", "second way"},
                                               {"H0=1;expansionStages=0 2 0 1 0", "times that increase"},
                                               {"startAtEndOfInflation=true", "values that inflate"},
                                               {"mask.lonely=x", "has no mean"},
                                               {"start.scalar_0=1/x", "start.scalar_0 is not finite"},
                                               {"start.scalar_0=x==1", "<= and >="},
                                               {"scaleFactor=1-t", "a = 0"},
                                               {"mean.m=scalar_0;stopWhen=n>1", "'n' is not known"},
                                               {"snapshotWhen=t>1", "nothing to write"}}) {
    const std::string message =
        error_of([&, &words = words] { Laboratory("free", concat(empty, "N=4;dx=1;dt=0.1;", words)); });
    CHECK_MESSAGE(contains(message, reason), message);
  }
}

}  // namespace templat::test
