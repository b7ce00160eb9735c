// Delta N, the statistics of zeta, and the waves that it induces.

#include <numeric>

#include "laboratory.hpp"
#include "physics/inflation_words.hpp"
#include "support.hpp"
#include "templat/cosmology/random_modes.hpp"
#include "templat/physics/inflation/induced_waves.hpp"
#include "templat/physics/waves/today.hpp"

namespace templat::test {
namespace {

using std::numbers::pi;

/// The field moves at v = -0.03 on V = 1, and the surface lies ahead of it.
const std::string coasting = inflating::flat + "N=16;initial_momenta=-0.03*m_p*1.5e13;";

auto results_of(const std::string& words) {
  Simulation run = simulate("inflaton", words);
  run.finish();
  return run.spectra();
}

/// On V = 1, u = sqrt(6) tanh s has sinh s falling as exp(-3 N), while the field moves by sqrt(2 / 3) times the change
/// of s. NaN if it comes to rest first.
double exact_efolds(double u, double distance) {
  const double first = std::atanh(u / std::sqrt(6.0));
  return std::log(std::sinh(first) / std::sinh(first - distance / std::sqrt(2.0 / 3))) / 3;
}

/// A mode of the spectrum 1e-3 exp(-ln^2(k / 4) / 0.18), with its mean modulus, in a box of side 2 pi.
struct LogNormalMode {
  detail::EffectiveK k;
  detail::RandomStream stream;
  detail::Geometry geometry;

  KOKKOS_INLINE_FUNCTION detail::Complex<double> operator()(const Index<3>& n, double /*k*/, double /*r*/) const {
    const double length = std::sqrt(k.squared(n));
    const double spectrum = 1e-3 * std::exp(-std::log(length / 4) * std::log(length / 4) / 0.18);
    return std::sqrt(spectrum / (8 * 3.141592653589793 * length * length * length)) *
           detail::DrawingMode(n, geometry).pair(stream, stream, true)[0];
  }
};

/// Of the zeta in the sites of the transform.
std::vector<double> induced_by_sites(Laboratory& lab) {
  detail::Workbench& bench = lab.matter->bench();
  bench.transform.forward();
  return induced_waves(lab.matter->state, bench, detail::EffectiveSpectra(bench, 1),
                       times_of_induced_waves(lab.universe, 20, 0.25))
      .value;
}

const std::string box_for_zeta = "V0=1;initial_amplitudes=0;kCutOff=0;kIR=1;dt=0.01;laplacianOrder=6;";

}  // namespace

TEST_CASE("each site takes the e-folds of the exact solution, and those that stop short are trapped") {
  const Scratch scratch;
  const std::string words = coasting + "start.phi=0.008*cos(kIR*x);deltaNSurface=phi+0.0125;deltaNMaxEfolds=4;";
  Simulation run = simulate("inflaton", words + "snapshots=zeta;observableBins=7;outputfile=" + scratch.path());
  run.finish();
  auto results = run.spectra();
  CHECK(results["zeta"]["trapped"][0] == 5.0 / 16);
  CHECK(results["zeta"]["early"][0] == 0);
  CHECK(results["zeta"]["efolds"][0] == near(0.3246909, 1e-6));
  CHECK(results["zeta"]["<zeta^2>"][0] == near(0.0543981, 1e-6));
  CHECK(has_warned(run, "31% of the sites are trapped"));

  const std::vector<double> zeta = read_dataset(scratch.path("snapshot_zeta.h5"), "zeta/0.");
  const double u = 0.03 / run.measure()["inflation"]["H"];
  for (int x = 0; x < 16; ++x) {
    const double expected = exact_efolds(u, 0.0125 + 0.008 * std::cos(pi * x / 8));
    const double found = zeta.at(256 * x + 37) + results["zeta"]["efolds"][0];
    CHECK((std::isnan(expected) ? std::isnan(found) : std::abs(found - expected) < 1e-8));
  }
  const Table density = read_table(scratch.path("pdf_zeta.txt"));
  const std::vector<double> heights = column(density, 1);
  CHECK(density.size() == 7);
  CHECK(std::accumulate(heights.begin(), heights.end(), 0.0) * (density[1][0] - density[0][0]) == near(1, 1e-12));
  CHECK(relative_difference(read_dataset(scratch.path("run.h5"), "tables/pdf_zeta/density"), heights) < 1e-14);
}

TEST_CASE("a surface may jump, or hold velocities and the density, and any evolver can end in delta N") {
  const double u = 0.03 / std::sqrt((1 + 0.03 * 0.03 / 2) / 3);
  const double expected = exact_efolds(u, 0.0125);
  // The speed there follows from sinh s, since v = sqrt(2) sinh s.
  const double speed = 0.03 * std::exp(-3 * expected);
  const std::string moving =
      "V0=1;initial_amplitudes=0;initial_momenta=-0.03*m_p*1.5e13;kCutOff=0;N=4;kIR=1;dt=0.01;tMax=0;deltaN=true;";
  for (const std::string& surface : {concat("phi>-0.0125"), concat("-phi_dot-", detail::format_exactly(speed)),
                                     concat("rho-1-", detail::format_exactly(speed), "^2/2")})
    CHECK(results_of(concat(moving, "deltaNSurface=", surface))["zeta"]["efolds"][0] == near(expected, 1e-7));

  // Leapfrog keeps its momenta half a step from the fields.
  Simulation later = simulate(
      "inflaton", detail::replaced(moving, "dt=0.01;tMax=0", "dt=0.001;tMax=0.1") + "deltaNSurface=phi+0.0125");
  later.finish();
  CHECK(later.spectra()["zeta"]["efolds"][0] + std::log(later.a()) == near(expected, 1e-6));
}

TEST_CASE("sites past the surface are early, and a coarse step is reported") {
  Simulation early = simulate("inflaton", coasting + "start.phi=0.008*cos(kIR*x);deltaNSurface=phi+0.004");
  early.finish();
  CHECK(early.spectra()["zeta"]["early"][0] == 5.0 / 16);
  CHECK(has_warned(early, "sites are early"));
  CHECK(!has_warned(early, "deltaNStep"));

  Simulation none = simulate("inflaton", coasting + "deltaNSurface=phi-1");
  none.finish();
  CHECK(std::isnan(none.spectra()["zeta"]["<zeta^2>"][0]));
  CHECK(std::isnan(none.spectra()["pdf_zeta"]["density"][0]));

  Simulation coarse = simulate("inflaton", coasting + "deltaNSurface=phi+0.0125;deltaNStep=0.2");
  coarse.finish();
  CHECK(has_warned(coarse, "Lower deltaNStep"));
}

TEST_CASE("ultra-slow roll has f_NL = 5 / 2, in squeezed and in equilateral triangles") {
  const std::string words = coasting + "deltaNSurface=phi+0.0125;start.phi=1e-5*";
  auto squeezed = results_of(words + "(cos(kIR*x)+cos(3*kIR*y))")["bispectrum_zeta"];
  CHECK(squeezed["f_NL_squeezed"].at(2) == near(2.5, 1e-3));
  CHECK(results_of(words + "(cos(2*kIR*(x+y))+cos(2*kIR*(z-y)))")["bispectrum_zeta"]["f_NL_equilateral"].at(2) ==
        near(2.5, 1e-3));
  CHECK(squeezed["k"].size() == 4);
  CHECK((squeezed["T_equilateral"][0] == 120 && squeezed["T_squeezed"][0] == 120));
}

TEST_CASE("the waves of radiation have today the share that their entropy leaves them") {
  const detail::LaterHistory history{.degrees_of_freedom = 60, .entropy_degrees_of_freedom = 55};
  const double energy = 0.3;
  // The photons' share holds the measured Planck mass, of which ours has four digits.
  const double rounding = std::pow(planck_mass / 2.435323e18, 2);
  CHECK(h2_omega_of_radiation(history) ==
        near(rounding * energy * redshift_to_today(history, {0, planck_mass, 1e13}, 7, energy).h2_omega_per_energy,
             1e-4));
}

TEST_CASE("induced waves are the same on any ranks") {
  const std::string words = coasting +
                            "laplacianOrder=4;deltaNSurface=phi+0.0125;inducedGWs=true;inducedEnd=0.3;kIRToday=2;start."
                            "phi=1e-3*(cos(kIR*x)+sin(2*kIR*(y-z)))";
  Simulation single = simulate("inflaton", words, alone());
  single.finish();
  auto waves = results_of(words)["induced_gws"];
  CHECK(relative_difference(waves["Omega_GW"], single.spectra()["induced_gws"]["Omega_GW"]) < 1e-12);
  CHECK(waves["f"][3] == near(2 * waves["k"][3] / 1e-3, 1e-14));
}

TEST_SUITE("long") {
  TEST_CASE("in slow roll, zeta is the linear curvature at every site") {
    const Scratch scratch;
    Simulation run = simulate("inflaton", inflating::slow_roll +
                                              "N=15;tMax=10;deltaN=true;deltaNEfolds=3;snapshots=zeta;snapshot.R=-H*("
                                              "phi-mean(phi))/mean(phi_dot);outputfile=" +
                                              scratch.path());
    run.finish();
    const std::vector<double> zeta = read_dataset(scratch.path("snapshot_zeta.h5"), "zeta/10.");
    const std::vector<double> linear = read_dataset(scratch.path("snapshot_observable_R.h5"), "R/10.");
    double squares = 0;
    for (std::size_t site = 0; site < zeta.size(); ++site) squares += std::pow(zeta[site] - linear.at(site), 2);
    CHECK(std::sqrt(squares / (15 * 15 * 15)) < 1e-4 * run.measure()["inflation"]["rms(R)"]);
    CHECK(run.warnings().empty());
  }

  TEST_CASE("ultra-slow roll has the peak of the curvature's own equation") {
    Simulation run =
        simulate("inflaton", inflating::ultra_slow_roll + "vacuumAmplitudes=fixed;deltaN=true;deltaNEfolds=3");
    run.finish();
    auto spectra = run.spectra();
    for (const auto& [bin, expected] : {std::pair{4, 3.425e-4}, {7, 7.857e-4}, {12, 4.940e-4}}) {
      CHECK(spectra["zeta"]["P_zeta"].at(bin - 1) == near(expected, 0.03));
      CHECK(spectra["linear"]["P_zeta"].at(bin - 1) == near(expected, 0.01));
    }
    CHECK(run.warnings().empty());
  }

  TEST_CASE("two plane waves of zeta induce the waves of the Green's function") {
    Laboratory lab("inflaton", box_for_zeta + "N=16;start.phi=0.01*(cos(x)+cos(y))");
    copy_block(lab.matter->bench().transform.sites(), lab.scalars().fields.fields()[0]->owned());
    CHECK(induced_by_sites(lab)[0] == near(2.29252e-10, 1e-3));
  }

  TEST_CASE("a log-normal spectrum induces the waves of the integral of Kohri and Terada") {
    Laboratory lab("inflaton", detail::replaced(box_for_zeta, "kCutOff=0", "ICtype_S=Homogeneous") + "N=32;baseSeed=1");
    const detail::Geometry& geometry = lab.universe.geometry;
    draw_sites(lab.matter->bench().transform, lab.universe, geometry.sites(),
               LogNormalMode{detail::EffectiveK(geometry), detail::RandomStream("1", "zeta"), geometry});
    const std::vector<double> omega = induced_by_sites(lab);
    CHECK(omega[3] == near(3.07e-7, 0.2));
    CHECK(omega[4] == near(3.14e-7, 0.2));
  }
}

}  // namespace templat::test
