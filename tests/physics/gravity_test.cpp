// Linear gravity, the clock of e-folds and the vacuum of inflation.

#include "laboratory.hpp"
#include "physics/inflation_words.hpp"
#include "support.hpp"

namespace templat::test {
namespace {

using std::numbers::pi;

const std::vector<double> slow_roll_spectrum{1.97402e-10, 1.84863e-10, 1.77232e-10, 1.71413e-10,
                                             1.66654e-10, 1.62887e-10, 1.59991e-10, 1.57510e-10};

std::vector<double> ratios(std::vector<double> first, const std::vector<double>& second) {
  REQUIRE(first.size() == second.size());
  for (std::size_t i = 0; i < first.size(); ++i) first[i] /= second[i];
  return first;
}

void check_bins(const std::vector<double>& found, const std::vector<double>& expected, double tolerance) {
  for (const double ratio : ratios(found, expected)) CHECK(ratio == near(1, tolerance));
}

std::vector<double> curvature_at(Simulation& run, double t) {
  run.advance(t);
  return run.spectra()["curvature"]["P_R"];
}

const std::string wave_box = "N=8;kIR=20;kCutOff=0;newtonianPotential=true;";

}  // namespace

TEST_SUITE("long") {
  TEST_CASE(
      "slow roll has the spectrum of the curvature's own equation, which stays frozen past the end of inflation") {
    Simulation run = simulate("inflaton", inflating::slow_roll + "N=15;tMax=23");
    CHECK(run.measure()["scalar_0"]["<phi>"] == near(8.862020, 1e-6));
    check_bins(curvature_at(run, 10), slow_roll_spectrum, 1e-3);
    const std::vector<double> frozen = run.spectra()["curvature"]["P_R"];
    check_bins(curvature_at(run, 23), frozen, 2e-3);
    CHECK(run.warnings().empty());
    CHECK(simulate("inflaton", inflating::slow_roll + "N=4;kCutOff=0").measure()["inflation"]["H"] ==
          near(3.633102, 1e-6));
  }

  TEST_CASE("without gravity the spectrum decays, and the run says so") {
    Simulation run = simulate("inflaton", inflating::slow_roll + "N=15;tMax=10;gravity=none");
    for (const double ratio : ratios(curvature_at(run, 10), slow_roll_spectrum))
      CHECK((ratio > 0.295 && ratio < 0.385));
    CHECK(has_warned(run, "set gravity = linear"));
  }

  TEST_CASE("the curvature is conserved for fifty e-folds") {
    Simulation run = simulate("inflaton", inflating::quadratic + "startEfoldsBeforeEnd=60;kIROverH=10;N=5;tMax=60");
    const std::vector<double> early = curvature_at(run, 10);
    check_bins(curvature_at(run, 60), early, 1e-4);
  }

  TEST_CASE("a wave in the heavier of two fields becomes the curvature that the Newtonian gauge gives") {
    const std::string start = "initial_amplitudes=10*m_p 5*m_p;";
    const std::string matrix = "nFields=2;massMatrixRow0=1 0;massMatrixRow1=0 25;initial_momenta=0;";
    for (const auto& [model, words] :
         {std::pair{"two_inflatons", start + "start.chi=1e-6*cos(kIR*x)"},
          {"two_inflatons", start + "f=2;start.chi=0.5e-6*cos(kIR*x)"},
          {"two_inflatons",
           "angle=0.6;initial_amplitudes=(10*cos(0.6)-5*sin(0.6))*m_p, (10*sin(0.6)+5*cos(0.6))*m_p;"
           "start.phi=-1e-6*sin(0.6)*cos(kIR*x);start.chi=1e-6*cos(0.6)*cos(kIR*x)"},
          {"nflation", start + matrix + "start.scalar_1=1e-6*m_p/f_star*cos(kIR*x)"}}) {
      const std::string keys = concat(inflating::efolds, wave_box, "tMax=12;", words);
      CAPTURE(keys);
      Simulation run = simulate(model, keys);
      run.advance(5);
      CHECK(run.measure()["inflation"]["rms(R)"] == near(1.100443e-6, 1e-4));
      CHECK(run.measure()["newtonian"]["rms(Phi)"] == near(9.09889e-8, 1e-4));
      run.advance(12);
      CHECK(run.measure()["inflation"]["rms(R)"] == near(1.005723e-6, 1e-4));

      Simulation separate =
          simulate(model, concat(inflating::efolds, wave_box, "tMax=5;deltaN=true;deltaNEfolds=7;", words));
      separate.finish();
      CHECK(std::sqrt(separate.spectra()["zeta"]["<zeta^2>"].at(0)) == near(1.005723e-6, 1e-3));
    }
  }

  TEST_CASE("gravity makes the potential of an oscillating condensate, on either clock") {
    const std::string words =
        "m2=1;initial_amplitudes=17*m_p;startEfoldsBeforeEnd=1;N=8;kIR=3;kCutOff=0;start.phi=1e-7*cos(kIR*x);"
        "newtonianPotential=true;";
    const auto potential_in_efolds = [&](const char* gravity) {
      Simulation run = simulate("inflaton", concat(inflating::efolds, words, "tMax=4;gravity=", gravity));
      run.finish();
      return run.measure()["newtonian"]["rms(Phi)"];
    };
    CHECK(potential_in_efolds("linear") == near(2.14063e-9, 1e-3));
    CHECK(potential_in_efolds("none") == near(2.14063e-9 / 8, 0.1));

    for (const char* time : {"alpha=0;dt=0.02", "alpha=1;dt=0.002"}) {
      Simulation run = simulate("inflaton", concat(words, "gravity=linear;evolver=RK4_5;tMax=1000;", time));
      std::array<double, 2> before{};
      std::array<double, 2> after{};
      for (; after[0] < 4; run.step())
        if (run.a() > 54) before = std::exchange(after, {std::log(run.a()), run.measure()["newtonian"]["rms(Phi)"]});
      CHECK(std::lerp(before[1], after[1], (4 - before[0]) / (after[0] - before[0])) == near(2.14063e-9, 1e-3));
    }
  }

  TEST_CASE("two fields that mix have on the lattice the spectra of linear theory") {
    Simulation run =
        simulate("two_inflatons",
                 inflating::efolds +
                     "angle=0.6;initial_amplitudes=5.4*m_p 9.8*m_p;N=15;kIROverH=10;tMax=5;vacuumAmplitudes=fixed");
    run.finish();
    auto spectra = run.spectra();
    // The phases of the two fields are independent, which leaves some sample variance in their cross terms.
    for (const char* column : {"P_R", "P_S"})
      for (const std::size_t bin : {4, 5, 6})
        CHECK(spectra["curvature"][column][bin] == near(spectra["linear"][column][bin], 0.03));
    CHECK(spectra["curvature"]["P_S"][5] > 0.01 * spectra["curvature"]["P_R"][5]);
  }

  TEST_CASE("a run goes on for more e-folds than a^6 could") {
    Simulation run = simulate(
        "inflaton", "clock=efolds;dt=0.25;V0=1;initial_amplitudes=0;N=4;kIROverH=10;tMax=300;baseSeed=1;withGWs=true");
    run.advance(20);
    const double frozen = run.measure()["scalar_0"]["rms(phi)"];
    run.finish();
    CHECK(run.measure()["scalar_0"]["rms(phi)"] == near(frozen, 1e-9));
    CHECK(run.measure()["inflation"]["H"] == near(1 / std::sqrt(3.0), 1e-12));
    CHECK(run.spectra()["tensor"]["P_t"][0] > 0);
  }
}

TEST_CASE("the sourced tensors of de Sitter space obey their own equation") {
  // With phi = e f(t) (cos x + cos y), the part 12 of u is u(t) sin x sin y. Its four modes have the squared size 1
  // / 32.
  constexpr double size = 1e-4;
  const double dx = pi / 4;
  const double k_squared = (8 * (1 - std::cos(dx)) / 3 - (1 - std::cos(2 * dx)) / 6) / (dx * dx);
  const double slope = (4 * std::sin(dx) / 3 - std::sin(2 * dx) / 6) / dx;
  const double hubble = 1 / std::sqrt(3.0);
  using Point = std::array<double, 4>;
  const auto after = [&](const Point& from, const Point& at, double t, double h) {
    const double per_area = std::exp(-2 * hubble * t);
    return Point{
        from[0] + h * at[1], from[1] - h * (3 * hubble * at[1] + per_area * k_squared * at[0]), from[2] + h * at[3],
        from[3] - h * (3 * hubble * at[3] + 2 * per_area * (k_squared * at[2] - std::pow(size * slope * at[0], 2)))};
  };
  Point point{1, 0, 0, 0};
  constexpr int steps = 20000;
  const double h = 1 / hubble / steps;
  for (int i = 0; i < steps; ++i) point = after(point, after(point, point, i * h, h / 2), (i + 0.5) * h, h);
  const double per_mode = std::pow(2 * k_squared, 1.5) * std::pow(2 * pi, 3) / (2 * pi * pi) / 32;

  const std::string words =
      "V0=1;initial_amplitudes=0;kCutOff=0;N=8;kIR=1;laplacianOrder=4;withGWs=true;start.phi=1e-4*(cos(x)+cos(y));";
  for (const std::string& clock :
       {std::string("clock=efolds;dt=0.04;tMax=1"),
        concat("gravity=linear;curvature=true;evolver=RK4_5;doLFforGWs=false;dt=sqrt(3)/40;tMax=sqrt(3)")}) {
    Simulation run = simulate("inflaton", words + clock);
    run.finish();
    auto spectra = run.spectra();
    CHECK(spectra["tensor"]["P_t"][0] == near(4.0 / 18 * per_mode * point[2] * point[2], 1e-5));
    CHECK(spectra["energies_gws"]["rhoGW"][0] == near(point[3] * point[3] / 32, 1e-5));
  }
}

TEST_CASE("the vacuum of fields that mix is that of their eigenvectors") {
  // The fields start at rest, so gravity adds nothing to their squared masses of 1 and 25.
  const std::string words = inflating::efolds + "N=9;kIR=6;laplacianOrder=4;vacuumAmplitudes=fixed;tMax=0;";
  const auto spectra_of = [&](const std::string& more) { return simulate("two_inflatons", words + more).spectra(); };
  const auto variance_of = [&](const std::string& more, const std::string& formula) {
    return simulate("two_inflatons", concat(words, more, "mean.square=(", formula, "-mean(", formula, "))^2"))
        .measure()["observables"]["square"];
  };
  const double hubble_squared = 0.5 / 3;
  const auto expected = [&](double mass_squared) {
    const double dx = 2 * pi / (6 * 9);
    double sum = 0;
    for (int n = 1; n < 9 * 9 * 9; ++n) {
      double k_squared = 0;
      for (const int wave : {n % 9, n / 9 % 9, n / 81})
        k_squared += (8 * (1 - std::cos(2 * pi * wave / 9)) / 3 - (1 - std::cos(4 * pi * wave / 9)) / 6) / (dx * dx);
      sum += 0.5 / std::sqrt(k_squared + mass_squared - 2 * hubble_squared);
    }
    return sum / std::pow(9 * dx, 3) * std::pow(1.5e13 / planck_mass, 2);
  };
  const std::string straight = "initial_amplitudes=m_p 0;";
  CHECK(variance_of(straight, "phi") == near(expected(1), 1e-8));
  CHECK(variance_of(straight, "chi") == near(expected(25), 1e-8));
  // The two eigenvectors share the phases of both fields, so only sums over them have no sample variance.
  const std::string turned = "angle=0.6;initial_amplitudes=cos(0.6)*m_p sin(0.6)*m_p;";
  CHECK(variance_of(turned, "(cos(0.6)*phi+sin(0.6)*chi)") + variance_of(turned, "(cos(0.6)*chi-sin(0.6)*phi)") ==
        near(expected(1) + expected(25), 0.005));
  CHECK(std::isnan(spectra_of(straight + "kCutOff=0")["curvature"]["P_R"].at(0)));
}

TEST_CASE("randomSign negates the fluctuations of any vacuum") {
  for (const char* start : {"BunchDavies", "Default"}) {
    const auto excess_with = [&](int sign) {
      const Laboratory lab("inflaton", concat(inflating::efolds, "V0=1;initial_amplitudes=0;N=6;kIROverH=10;ICtype_S=",
                                              start, ";randomSign=", sign));
      return lab.values("scalar_0");
    };
    for (const double ratio : ratios(excess_with(1), excess_with(-1))) CHECK(ratio == -1);
  }
}

TEST_CASE("a run in e-folds has the same bits on any ranks, across a resume and with any outputs") {
  const Scratch scratch;
  for (const auto& [model, words] :
       {std::pair{"inflaton", concat("m2=1;initial_amplitudes=17*m_p;startEfoldsBeforeEnd=20;vacuumAmplitudes=fixed;N="
                                     "15;laplacianOrder=4;withGWs=true;")},
        {"nflation", concat("nFields=3;initial_amplitudes=2e19;initial_momenta=0;N=6;")}}) {
    const std::string common =
        concat(words, "clock=efolds;baseSeed=1;dt=0.005;kIROverH=5;deltaN=true;deltaNEfolds=0.1;");
    const auto results_of = [](Simulation run) {
      run.finish();
      std::vector<double> numbers;
      auto averages = run.measure();
      auto spectra = run.spectra();
      for (const char* series : {"scalar_0", "inflation"})
        for (const auto& [name, value] : averages[series]) numbers.push_back(value);
      for (const auto& [name, values] : spectra["zeta"])
        if (name.starts_with("<")) numbers.push_back(values.at(0));
      return numbers;
    };
    const std::vector<double> whole = results_of(simulate(model, common + "tMax=0.04", alone()));
    CHECK(results_of(simulate(model, common + "tMax=0.04;tOutputFreq=0.005;tOutputInfreq=0.015")) == whole);
    Simulation first = simulate(model, common + "tMax=0.04");
    first.advance(0.02);
    first.save(scratch.path("half.h5"));
    CHECK(results_of(Simulation::resume(scratch.path("half.h5"), {},
                                        {.on_warning = [](const std::string& /*line*/) {}})) == whole);
  }
}

}  // namespace templat::test
