#include <complex>

#include "laboratory.hpp"

namespace templat::test {
namespace {

using namespace detail;

const std::string homogeneous = "N=2;kCutOff=0;";
const std::string free_field = "kCutOff=0;initial_amplitudes=0;";
constexpr double exact_phi = -0.101464358721;
constexpr double exact_a = 10.077156905514;

double a_at_10(const std::string& scheme, double dt) {
  Laboratory lab("lphi4", concat(homogeneous, "evolver=", scheme, ";dt=", dt));
  lab.evolve_to(10);
  return lab.a();
}

/// The amplitude at each step of a standing wave that starts at rest.
std::vector<double> standing_wave(const std::string& words, int steps) {
  Laboratory lab("free", free_field + "N=4;" + words);
  const auto wave = plane_wave(lab.lattice, {0, 1, 0});
  lab.set(0, wave);
  std::vector<double> amplitudes{1};
  for (int step = 0; step < steps; ++step) {
    lab.evolver.step();
    amplitudes.push_back(2 * mean(lab.get(0) * wave));
  }
  return amplitudes;
}

/// Half the trace of one step's matrix for an oscillator, which is stable while this is at most 1 in size.
double half_trace(const Scheme& scheme, double omega_dt) {
  double trace = 0;
  for (int start = 0; start < 2; ++start) {
    std::array state{1.0 - start, 1.0 * start};
    for (const double weight : scheme.weights) {
      state[1] -= weight * omega_dt / 2 * state[0];
      state[0] += weight * omega_dt * state[1];
      state[1] -= weight * omega_dt / 2 * state[0];
    }
    trace += state[start];
  }
  return trace / 2;
}

}  // namespace

TEST_SUITE("long") {
  TEST_CASE("homogeneous lambda phi^4 reaches the known values with every scheme") {
    struct Known {
      const char* scheme;
      double phi = exact_phi;
      double a = exact_a;
    };
    for (const Known& known :
         {Known{"LF", -0.101475574282, 10.076723557616}, Known{"VV2", -0.101472608840, 10.077475851316},
          Known{"PV2", -0.101469835257, 10.076739777341}, Known{"VV4", -0.101464356371, 10.077157009199},
          Known{"PV4", -0.101464358980, 10.077156911503}, Known{"VV6"}, Known{"VV6_2"}, Known{"VV8"}, Known{"VV10"},
          Known{"PV6"}, Known{"RK2", -0.101480405877, 10.077328371453},
          Known{"RK3_3", -0.101464263974, 10.077157591162}, Known{"RK3_4", -0.101464353486, 10.077158243476},
          Known{"RK4_5", -0.101464358650, 10.077156904619}, Known{"PV6_2"}, Known{"PV8"}, Known{"PV10"}}) {
      CAPTURE(std::string(known.scheme));
      Laboratory lab("lphi4", concat(homogeneous, "evolver=", known.scheme));
      CHECK(lab.average(0, lab.derivative) == near(-0.5000004166541732, 1e-15));
      CHECK(lab.a_dot() == near(0.8270973690341769, 1e-15));
      lab.evolve_to(10);
      CHECK(lab.average(0, lab.phi) == near(known.phi, 2e-11));
      CHECK(lab.a() == near(known.a, 2e-11));
      if (known.a != exact_a) continue;
      CHECK(lab.average(0, lab.derivative) * lab.a() * lab.a() == near(-4.532858474221, 2e-11));
      CHECK(lab.a_dot() == near(0.826444072491, 2e-11));
    }
  }

  TEST_CASE("the error of every scheme falls at its order") {
    // The tabulated a(10) has too few digits for order 10, so the reference is a much finer run, itself checked.
    const double reference = a_at_10("VV8", 0.01);
    CHECK(reference == near(exact_a, 1e-12));
    for (const Scheme& scheme : schemes()) {
      CAPTURE(scheme.name);
      const double dt = scheme.order <= 4 ? 0.02 : scheme.order <= 8 ? 0.1 : 0.2;
      const double order =
          std::log2(std::abs((a_at_10(scheme.name, dt) - reference) / (a_at_10(scheme.name, dt / 2) - reference)));
      CHECK(std::abs(order - scheme.order) < 0.25);
    }
  }

  TEST_CASE("the weights of every scheme meet their conditions, and give its stability bound") {
    for (const Scheme& scheme : schemes()) {
      if (scheme.family == Scheme::Family::runge_kutta) continue;
      CAPTURE(scheme.name);
      double sum = 0;
      double cubes = 0;
      for (const double weight : scheme.weights) {
        sum += weight;
        cubes += weight * weight * weight;
      }
      CHECK(std::abs(sum - 1) < 1e-14);
      CHECK(std::abs(cubes - (scheme.order == 2 ? 1 : 0)) < 1e-13);
      CHECK(std::abs(half_trace(scheme, scheme.stability_bound - 0.01)) <= 1);
      CHECK(std::abs(half_trace(scheme, scheme.stability_bound + 0.01)) > 1);
    }
  }

  TEST_CASE("the bounds of the Runge-Kutta schemes are where they begin to amplify") {
    for (const Scheme& scheme : schemes()) {
      if (scheme.family != Scheme::Family::runge_kutta) continue;
      const auto amplification = [&](std::complex<double> z) {
        std::complex<double> y = 1;
        std::complex<double> change = 0;
        for (const RungeKuttaStage& stage : scheme.stages) y += stage.advance * (change = stage.keep * change + z * y);
        return std::abs(y);
      };
      CHECK(amplification(-scheme.decay_bound) <= 1);
      CHECK(amplification(-scheme.decay_bound - 0.01) > 1);
      if (scheme.order == 2) continue;
      CHECK(amplification({0, scheme.stability_bound}) <= 1);
      CHECK(amplification({0, scheme.stability_bound + 0.01}) > 1);
    }
  }

  TEST_CASE("a massless wave in a radiation background has its known error") {
    const std::string words =
        concat("dx=", format_exactly(std::sqrt(2)), ";fixedBackground=true;H0=1;dt=0.01;evolver=");
    const double exact = (std::cos(10) + std::sin(10)) / 11;
    CHECK(standing_wave(words + "VV2", 1000).back() - exact == near(-2.13e-6, 5e-3));
    CHECK(standing_wave(words + "RK2", 1000).back() - exact == near(-4.92e-6, 5e-3));
    CHECK(standing_wave(words + "RK4_5", 1000).back() - exact == near(1.0e-11, 0.05));
    CHECK(std::abs(standing_wave(words + "PV6", 1000).back() - exact) < 1e-13);
  }

  TEST_CASE("a prescribed scale factor is sampled at the right time in every substep") {
    for (const std::string scheme : {"LF", "VV2", "PV2", "VV4", "PV4"}) {
      CAPTURE(scheme);
      const auto error_at = [&](double dt) {
        Laboratory lab(
            "free", concat(free_field, "N=2;dx=1;alpha=0;fixedBackground=true;H0=1;initial_momenta=1;evolver=", scheme,
                           ";dt=", dt));
        CHECK(lab.a_dot() == 1);
        lab.evolve_to(4);
        CHECK(lab.a() == near(3, 1e-15));
        CHECK(lab.a_dot() == near(1.0 / 3, 1e-15));
        return lab.average(0, lab.phi) - 2.0 / 3;
      };
      CHECK(error_at(0.02) / error_at(0.01) == near(scheme.back() == '4' ? 16 : 4, 0.02));
    }
    Laboratory de_sitter("free",
                         free_field + "N=2;dx=1;alpha=0;fixedBackground=true;H0=0.5;omegaEoS=-1;dt=0.1;t0=1;tMax=3");
    de_sitter.evolve_to(3);
    CHECK(de_sitter.a() == near(std::numbers::e, 1e-15));
  }

  TEST_CASE("a free mode has the frequency of the discrete dispersion relation") {
    const double dt = 0.2;
    const double omega = 2 / dt * std::asin(dt / 2 * std::sqrt(2 / 0.25 + 3));
    for (const std::string scheme : {"LF", "VV2", "PV2"})
      CHECK(std::abs(standing_wave("dx=0.5;m2=3;expansion=false;dt=0.2;evolver=" + scheme, 100).back() -
                     std::cos(100 * omega * dt)) < 1e-12);
  }

  TEST_CASE("modes grow at the Floquet exponents of the Lame equation") {
    struct Known {
      double q, kappa_squared, exponent;
    };
    const double period = 7.416298709;
    for (const Known& known :
         {Known{1, 0.229, 0.14699}, Known{2, 0, 0.23590}, Known{3, 1.615, 0.03598}, Known{8, 0, 0.23723},
          Known{100, 0, 0.22670}, Known{300, 9.04, 0.08220}, Known{1, 0.55, 0}, Known{300, 7.7, 0}}) {
      CAPTURE(known.q);
      // Half the trace of the map over a period is cosh(mu T), and its two diagonal entries are equal.
      const bool uniform = known.kappa_squared == 0;
      Laboratory lab("lphi4", concat(homogeneous, "expansion=false;initial_momenta=0 0;evolver=VV6;q=", known.q,
                                     ";dt=", format_exactly(period / 1000),
                                     ";dx=", format_exactly(uniform ? 1 : 2 / std::sqrt(known.kappa_squared))));
      const auto wave = plane_wave(lab.lattice, {uniform ? 0 : 1, 0, 0});
      lab.set(2, 1e-9 * wave);
      lab.evolve_to(period);
      CHECK(lab.average(0, lab.phi) == near(1, 1e-9));
      CHECK(std::abs(std::acosh(std::max(std::abs(mean(lab.get(2) * wave)) / 1e-9, 1.0)) / period - known.exponent) <
            1e-5);
    }
  }

  TEST_CASE("oscillations expand like radiation in a quartic potential and like dust in a quadratic one") {
    Laboratory quartic("lphi4", homogeneous + "evolver=VV6;dt=0.04");
    quartic.evolve_to(100);
    CHECK(quartic.a() == near(88.6929177, 1e-8));
    CHECK(quartic.a_dot() == near(0.8741243, 1e-7));

    Laboratory quadratic(
        "free", homogeneous + "dx=1;m2=1;alpha=0;f_star=2.435e18;initial_amplitudes=2.435e18;evolver=VV4;dt=0.1");
    quadratic.evolve_to(300);
    const double early = quadratic.a();
    quadratic.evolve_to(600);
    CHECK(std::log2(quadratic.a() / early) == near(2.0 / 3, 0.01));
  }

  TEST_CASE("starting at another scale factor rescales lengths and conformal time, and nothing else") {
    Laboratory one("lphi4", "N=8;baseSeed=1;evolver=VV2;lambda=1e-4;initial_momenta=-1e35 0;q=9;kIR=1;dt=0.02");
    Laboratory two("lphi4", "N=8;baseSeed=1;evolver=VV2;lambda=1e-4;initial_momenta=-1e35 0;q=9;kIR=2;dt=0.01;a0=2");
    one.evolve_to(2);
    two.evolve_to(1);
    CHECK(two.a() == near(2 * one.a(), 1e-13));
    CHECK(max_abs(two.get(2) - one.get(2)) < 1e-12 * max_abs(one.get(2)));
  }
}

}  // namespace templat::test
