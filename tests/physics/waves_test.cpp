#include <numbers>

#include "physics/gauge_matrices.hpp"
#include "templat/physics/waves/today.hpp"
#include "templat/spectral/projectors.hpp"

namespace templat::test {
namespace {

using namespace detail;
using std::numbers::pi;
using Tensor = Array<ModeFrame::Vector, 3>;

const std::string free_scalar = "initial_amplitudes=0;kCutOff=0;withGWs=true;f_star=2.435e18;omega_star=2.435e18;";

double wave_energy(Laboratory& lab) { return lab.all_spectra().rows.at(0).quantities[1].value; }

double power_of(const Tensor& tensor, const Index<3>& n, Derivative derivative) {
  const Array<double, 2> both = ModeFrame(n, 12, derivative).helicities(tensor);
  return both[0] + both[1];
}

/// The source that a kick of unit length gives waves at rest.
Table source_of(const Laboratory& lab) {
  lab.matter->follower()->kick({1.7, 1 / (2 * 1.7 * 1.7)});
  Table parts(5);
  for (int c = 0; c < 5; ++c) parts[c] = lab.values(concat("piGWs_", c));
  return parts;
}

void set_crossed_waves(const Laboratory& lab, int mode) {
  const double theta = 2 * pi * mode / static_cast<double>(lab.lattice.extent(0));
  lab.fill("scalar_0", [&](int x, int y, int) { return std::cos(theta * x) + std::cos(theta * y); });
}

}  // namespace

TEST_CASE("the projectors remove traces and longitudinal parts, and keep the rest") {
  const auto tensor_of = [](const std::function<double(int, int)>& element) {
    Tensor tensor{};
    for (int i = 0; i < 3; ++i)
      for (int j = 0; j < 3; ++j) tensor[i][j] = {element(i, j), 0.3 * element(i, j) * element(j, i)};
    return tensor;
  };
  const Index<3> n{1, -2, 4};
  const Tensor general = tensor_of([](int i, int j) { return std::sin(1.0 + i + j + i * j); });
  Tensor with_trace = general;
  for (int i = 0; i < 3; ++i) with_trace[i][i][0] += 5;
  for (const Derivative derivative : {Derivative::centred, Derivative::backward, Derivative::forward}) {
    for (const Index<3>& mode : {n, Index<3>{6, 0, 6}})
      CHECK(power_of(tensor_of([](int i, int j) { return i == j ? 1 : 0; }), mode, derivative) < 1e-30);
    CHECK(power_of(tensor_of([](int i, int j) { return i + j == 1 ? 2 : 0; }), {0, 0, 3}, derivative) ==
          near(2 * (4 + 1.44), 1e-14));
    CHECK(power_of(with_trace, n, derivative) == near(power_of(general, n, derivative), 1e-14));
  }
  CHECK(power_of(general, n, Derivative::forward) == near(power_of(general, n, Derivative::backward), 1e-14));
  Tensor longitudinal{};
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j)
      longitudinal[i][j][0] = std::sin(pi * n[i] / 6) * (j + 1) + (i + 1) * std::sin(pi * n[j] / 6);
  CHECK(power_of(longitudinal, n, Derivative::centred) < 1e-29);
}

TEST_CASE("a field of one coordinate makes no waves") {
  Laboratory lab("free", free_scalar + "N=8;dx=0.5;dt=0.05;expansion=false");
  lab.fill("scalar_0", [](int, int y, int) { return std::sin(1.0 + y * y); });
  lab.evolve_to(1);
  CHECK(wave_energy(lab) < 1e-28);
}

TEST_CASE("two crossed scalar waves radiate the exact amount, with every projector") {
  const double k = 4 * std::sin(pi / 8);
  for (const int projector : {1, 2, 3}) {
    Laboratory lab(
        "free", concat(free_scalar,
                       "N=16;dx=0.5;dt=0.05;evolver=VV8;doLFforGWs=false;expansion=false;GWprojectorType=", projector));
    set_crossed_waves(lab, 2);
    lab.evolve_to(1);
    CHECK(wave_energy(lab) == near((projector == 1 ? 1 : 0.75) * std::pow(k * std::sin(2 * k), 2) / 32, 1e-8));
  }
  // At a constant a = 2 in conformal time the equations are the same, and the energy density is a^2 lower.
  Laboratory lab("free",
                 "initial_amplitudes=0;kCutOff=0;withGWs=true;a0=2;N=16;dx=0.5;dt=0.05;evolver=PV8;doLFforGWs=false;"
                 "GWprojectorType=1");
  set_crossed_waves(lab, 2);
  lab.evolve_to(1);
  CHECK(wave_energy(lab) * std::pow(planck_mass, 2) == near(std::pow(k * std::sin(2 * k), 2) / 32 / 4, 1e-8));
}

TEST_CASE("waves converge at the order of their evolver, sourced by every sector, on an expanding background" *
          doctest::test_suite("long")) {
  const auto energy = [](const std::string& options, int steps) {
    Laboratory lab("mixed",
                   concat("N=4;lambda=0.1;alpha=0.5;withGWs=true;fixedBackground=true;H0=1;dx=0.9;",
                          mixed_setting.substr(mixed_setting.find("f_star")), options, ";dt=", 0.4 / steps),
                   alone());
    lab.randomise(0.5);
    lab.evolve_to(0.4);
    return wave_energy(lab);
  };
  const double exact = energy("evolver=VV8;doLFforGWs=false", 20);
  for (const auto& [options, order] : {std::pair{"evolver=LF", 2},
                                       {"evolver=VV2", 2},
                                       {"evolver=PV2", 2},
                                       {"evolver=VV4", 2},
                                       {"evolver=PV2;doLFforGWs=false", 2},
                                       {"evolver=VV4;doLFforGWs=false", 4},
                                       {"evolver=PV4;doLFforGWs=false", 4},
                                       {"evolver=RK4_5", 2},
                                       {"evolver=RK3_3;doLFforGWs=false", 3},
                                       {"evolver=RK4_5;doLFforGWs=false", 4}}) {
    const std::string name = options;
    CAPTURE(name);
    CHECK(std::abs(std::log2((energy(name, 80) - exact) / (energy(name, 160) - exact)) - order) < 0.1);
  }
}

TEST_CASE("whole steps of the waves follow a scalar under position Verlet") {
  Laboratory lab("free", free_scalar + "N=16;dx=0.5;dt=0.002;evolver=PV2;expansion=false;GWprojectorType=1");
  set_crossed_waves(lab, 2);
  lab.evolve_to(0.5);
  const double k = 4 * std::sin(pi / 8);
  CHECK(wave_energy(lab) == near(std::pow(k * std::sin(k), 2) / 32, 1e-5));
}

TEST_CASE("free waves redshift as radiation" * doctest::test_suite("long")) {
  // With a = 1 + t, a u is a flat wave: u = sin(k t) / (k a), so a^2 u' = a cos(k t) - sin(k t) / k.
  Laboratory lab("free",
                 free_scalar + "N=8;dx=0.5;dt=0.02;evolver=VV6;doLFforGWs=false;fixedBackground=true;H0=2.435e18");
  lab.fill("piGWs_1", [](int, int, int z) { return std::cos(pi * z / 2); });
  const double k = 4 * std::sin(pi / 4);
  for (const double t : {1.0, 5.0}) {
    lab.evolve_to(t);
    CHECK(wave_energy(lab) * std::pow(1 + t, 4) ==
          near(std::pow(std::cos(k * t) - std::sin(k * t) / (k * (1 + t)), 2) / 4, 1e-6));
  }
}

TEST_CASE("a circular wave has one helicity, and the two add up to the spectrum") {
  for (const int hand : {1, -1}) {
    Laboratory lab("free", free_scalar + "N=8;dx=0.5;dt=0.05;expansion=false");
    lab.fill("pi_scalar_0", [](int, int, int) { return 1; });
    // The square of the vector (0, cos x, -sin x), which is its own curl, at twice the wavenumber.
    lab.fill("piGWs_3", [](int x, int, int) { return std::cos(pi * x / 2); });
    lab.fill("piGWs_4", [&](int x, int, int) { return -hand * std::sin(pi * x / 2); });
    const SpectrumSet helicities = lab.spectra("helicity_gws");
    CHECK(helicities.spectra[hand == 1 ? 0 : 1].value[1] == near(2 * (2.0 / 4) / 0.5, 1e-13));
    CHECK(helicities.spectra[hand == 1 ? 1 : 0].value[1] < 1e-28);
  }
  Laboratory lab("mixed", mixed_setting + "N=6;dt=0.05;withGWs=true;PS_version=3");
  lab.randomise(0.5);
  lab.evolve_to(0.2);
  const SpectrumSet helicities = lab.spectra("helicity_gws");
  Spectrum sum = helicities.spectra[0];
  add_values(sum, helicities.spectra[1]);
  CHECK(relative_difference(sum.value, lab.spectra("energy_gws").spectra[0].value) < 1e-14);
}

TEST_CASE("the stress of scalars, doublets and U(1) fields is that of their formulas") {
  const Laboratory lab("mixed", mixed_setting + "N=5;dt=0.05;withGWs=true");
  lab.randomise(0.7);
  for (int axis = 1; axis <= 3; ++axis)
    for (int c = 0; c < 4; ++c) {
      lab.fill(concat("SU2Fld_0_", axis, "_", c), [&](int, int, int) { return c == 0 ? 1 : 0; });
      if (c > 0) lab.fill(concat("pi_SU2Fld_0_", axis, "_", c), [](int, int, int) { return 0; });
    }
  const Table expected = GaugeMatrices(lab).stress(1.7);
  const Table found = source_of(lab);
  for (int c = 0; c < 5; ++c) CHECK(relative_difference(found[c], expected[c]) < 1e-14);
}

TEST_CASE("one colour of SU(2) has the stress of a U(1) field with half the coupling") {
  const std::string words = concat(mixed_setting.substr(0, mixed_setting.find("gU1s")), "gU1s=0.45 0;gSU2s=0.9;",
                                   "SU2DoubletU1_charges=0 0;N=5;dt=0.05;withGWs=true");
  const Laboratory abelian("mixed", words);
  const Laboratory coloured("mixed", words);
  const auto noise = [](int seed, const std::function<double(double)>& then) {
    return [=](int x, int y, int z) {
      return then(std::sin(seed + 3.1 * x * x + 1.7 * seed * y + 5.3 * z * (x + y + 1)));
    };
  };
  const auto same = [](double value) { return value; };
  for (int i = 1; i <= 3; ++i) {
    abelian.fill(concat("U1_0_", i), noise(i, same));
    abelian.fill(concat("pi_U1_0_", i), noise(i + 3, same));
    coloured.fill(concat("SU2Fld_0_", i, "_0"), noise(i, [](double a) { return std::cos(0.45 * 0.6 * a); }));
    coloured.fill(concat("SU2Fld_0_", i, "_3"), noise(i, [](double a) { return -std::sin(0.45 * 0.6 * a); }));
    coloured.fill(concat("pi_SU2Fld_0_", i, "_3"), noise(i + 3, [](double e) { return -e / 2; }));
  }
  for (int c = 0; c < 2; ++c) {
    abelian.fill(c == 0 ? "Re_cmplx_scalar_0" : "Im_cmplx_scalar_0", noise(7 + c, same));
    coloured.fill(concat("SU2Doublet_0_", c), noise(7 + c, same));
  }
  const Table expected = source_of(abelian);
  const Table found = source_of(coloured);
  for (int c = 0; c < 5; ++c) CHECK(relative_difference(found[c], expected[c]) < 1e-14);
}

TEST_CASE("today's frequency and density are those of the standard redshift") {
  // Caprini and Figueroa, arXiv:1801.04268: a wave of k = a H at 100 GeV, with 100 degrees of freedom, is at
  // 1.65e-5 Hz / 2 pi, and radiation then is 1.67e-5 of the critical density today.
  const ProgramUnits units{1, 1, 1};
  LaterHistory history{.degrees_of_freedom = 100, .entropy_degrees_of_freedom = 100};
  const double energy = pi * pi / 30 * 100 * 1e8;
  const Redshift at_once = redshift_to_today(history, units, 2, energy);
  CHECK(at_once.hertz_per_wavenumber * 2 * std::sqrt(energy / 3) / planck_mass == near(1.65e-5 / (2 * pi), 0.01));
  CHECK(at_once.h2_omega_per_energy * energy == near(1.67e-5, 0.015));

  // Matter until 1 GeV expands by 10^(8/3), where radiation takes 100.
  history.equation_of_state = 0;
  history.reheating_temperature = 1;
  const Redshift later = redshift_to_today(history, units, 2, energy);
  CHECK(later.hertz_per_wavenumber / at_once.hertz_per_wavenumber == near(std::pow(10, -2.0 / 3), 1e-13));
  CHECK(later.h2_omega_per_energy / at_once.h2_omega_per_energy == near(std::pow(10, -8.0 / 3), 1e-13));

  Laboratory lab("lphi4", "N=8;withGWs=true;gReheating=100;TReheating=1e9;wReheating=0");
  lab.evolve_to(0.2);
  history.reheating_temperature = 1e9;
  const Redshift expected = redshift_to_today(history, lab.universe.units, lab.a(), lab.energy());
  const SpectrumSet today = lab.spectra("today_gws");
  CHECK(today.spectra[0].value[1] == near(1.4 * expected.hertz_per_wavenumber, 1e-13));
  CHECK(today.spectra[1].value[1] ==
        near(lab.spectra("energy_gws").spectra[0].value[1] * lab.energy() * expected.h2_omega_per_energy, 1e-13));
}

}  // namespace templat::test
