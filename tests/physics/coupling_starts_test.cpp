// The vacua of the couplings, and the states that are saved or moved to another lattice.

#include <numbers>

#include "laboratory.hpp"
#include "physics/coupled_words.hpp"

namespace templat::test {
namespace {

using Energies = std::map<std::string, double>;

/// The sum of `term` over all modes but the zero mode, each given its k^2 on the lattice.
double sum_over_lattice(int side, double dx, const std::function<double(double)>& term) {
  double sum = 0;
  for (int mode = 1; mode < side * side * side; ++mode) {
    double k_squared = 0;
    for (const int n : {mode / (side * side), mode / side % side, mode % side})
      k_squared += std::pow(2 / dx * std::sin(std::numbers::pi * n / side), 2);
    sum += term(k_squared);
  }
  return sum;
}

/// Weak fluctuations at a = 1.7, on a lattice of 16^3.
const std::string weak = "alpha=0.6;a0=1.7;dx=0.6;f_star=1e18;omega_star=1e14;N=16;dt=0.01;evolver=RK2;";
/// A mode of comoving frequency omega holds this times omega / 2.
const double quantum = 1 / (1e8 * std::pow(coupled::a0, 4) * std::pow(16 * coupled::dx, 3));

double gauss_violation(Simulation& run) {
  double worst = 0;
  for (auto& [series, row] : run.measure())
    if (series.starts_with("gauss_")) worst = std::max(worst, row["av|LHS-RHS|_over_av|LHS+RHS|"]);
  return worst;
}

}  // namespace

TEST_CASE("in the vacuum each term of a vector's energy has its share of omega / 2 in every mode") {
  Simulation run = coupled::start("dilaton", coupled::words_of("dilaton") + weak + "initial_amplitudes=1e18");
  Energies found = run.measure()["energies"];
  const double mass_squared = std::pow(coupled::a0, 2) * 3 / 1.8;
  const auto expected = [&](const std::function<double(double, double)>& share) {
    return quantum * sum_over_lattice(16, coupled::dx, [&](double k_squared) {
             const double omega_squared = k_squared + mass_squared;
             return std::sqrt(omega_squared) / 4 * share(k_squared / omega_squared, mass_squared / omega_squared);
           });
  };
  // 4095 modes scatter by about 2%.
  CHECK(found["E^kin_U10"] == near(expected([](double, double of_mass) { return 2 + of_mass; }), 0.05));
  CHECK(found["E^grad_U10"] == near(expected([](double of_k, double) { return 2 * of_k; }), 0.05));
  CHECK(found["E^kin_mass_U10"] == near(expected([](double of_k, double) { return of_k; }), 0.05));
  CHECK(found["E^grad_mass_U10"] == near(expected([](double, double of_mass) { return 1 + 2 * of_mass; }), 0.05));
  const double massless =
      quantum * sum_over_lattice(16, coupled::dx, [](double k_squared) { return std::sqrt(k_squared) / 2; });
  CHECK(found["E^kin_U11"] == near(massless, 0.05));
  CHECK(found["E^grad_U11"] == near(massless, 0.05));
  CHECK(gauss_violation(run) < 1e-13);
}

TEST_CASE("the vacuum of a massive vector has three polarisations, and allows any charge") {
  const std::string words =
      coupled::words_of("proca") + "slope=0;expansion=false;N=16;lSide=8;dt=0.01;f_star=100;gU1s=0;";
  Energies found = coupled::start("proca", words).measure()["energies"];
  const double expected =
      3 * sum_over_lattice(16, 0.5, [](double k_squared) { return std::sqrt(k_squared + 2); }) / (2 * 1e4 * 512);
  CHECK(found["E^kin_U10"] + found["E^grad_U10"] + found["E^kin_mass_U10"] + found["E^grad_mass_U10"] ==
        near(expected, 0.05));

  // The charge J = 2 beta e has the energy J^2 / (2 beta m^2).
  Simulation charged = coupled::start("proca", words + "gU1s=0.01;kCutOff=0;start.psi_re=1;start.psi_im_dot=1");
  CHECK(charged.measure()["energies"]["E^kin_mass_U10"] == near(1, 1e-13));
  CHECK(charged.measure()["energies"]["E^kin_U10"] == 0);
}

TEST_CASE(
    "as a mass goes to 0, the energy of a charged vacuum tends to a limit, also after a move to a finer lattice") {
  for (const char* lattices : {"N=8", "N=6;regridN=8;regridVacuum=true"}) {
    const auto energy_with = [&](const char* mass_squared) {
      Simulation run = coupled::start(
          "proca", concat(coupled::words_of("proca"), "slope=0;expansion=false;lSide=8;dt=0.01;",
                          "f_star=10;gU1s=0.05;cmplx_field_initial_norm=10;m2=", mass_squared, ";", lattices));
      CHECK(gauss_violation(run) < 1e-12);
      return run.measure()["energies"]["E_tot"];
    };
    CHECK(energy_with("1e-14") == near(energy_with("1e-6"), 1e-5));
  }
}

TEST_CASE("the vacuum of SU(2) has three colours, and obeys the Gauss law at any coupling") {
  const double expected =
      3 * quantum * sum_over_lattice(16, coupled::dx, [](double k_squared) { return std::sqrt(k_squared) / 2; });
  for (const auto& [model, own] :
       std::vector<std::pair<std::string, std::string>>{{"dressed", "gSU2s=1e-6;initial_amplitudes=1e18 1e18"},
                                                        {"dressed", "gSU2s=0.3;gU1s=0.3"},
                                                        {"chromo", "gSU2s=0.1;alphaLambda_AxionSU2=100"},
                                                        {"chromo", "gSU2s=0.1;precision=float"}}) {
    const std::string row = concat(model, " ", own);
    INFO(row);
    Simulation run = coupled::start(model, concat(coupled::words_of(model), weak, own));
    Energies found = run.measure()["energies"];
    CHECK(found["E^kin_SU2"] == near(expected, 0.03));
    CHECK(found["E^grad_SU2"] == near(expected, 0.03));
    CHECK(gauss_violation(run) < (contains(own, "float") ? 1e-3 : 1e-8));
  }
}

TEST_CASE("fields without couplings take the vacuum on request, beside that of the charged scalars") {
  const std::string words = "N=8;baseSeed=1;kCutOff=100;";
  Simulation run = coupled::start("lphi4SU2U1", words + "ICtype_U1=Vacuum;ICtype_SU2=Vacuum");
  Energies found = run.measure()["energies"];
  Energies usual = coupled::start("lphi4SU2U1", words).measure()["energies"];
  CHECK(found["E^grad_SU2"] == near(3 * found["E^grad_U10"], 0.15));
  CHECK((found["E^grad_U10"] > 0 && usual["E^grad_U10"] == 0 && usual["E^grad_SU2"] == 0));
  CHECK(found["E^kin_cmplxscal0"] == usual["E^kin_cmplxscal0"]);
  CHECK(gauss_violation(run) < 1e-8);
}

TEST_CASE("with a full metric, the vacuum is that of the straight coordinates of a flat field space") {
  // At u = 0 and chi = 1, the fields u, chi and sigma have the masses 1, 2 and 3.
  const std::string words =
      "expansion=false;baseSeed=2;N=32;kIR=0.125;dt=0.01;evolver=RK2;f_star=1e6;initial_amplitudes=-0.5e6 1e6 0;"
      "mean.u=(phi+chi^2/2)^2;mean.chi=(chi-1)^2;mean.sigma=sigma^2;mean.both=(phi+chi^2/"
      "2)*(chi-1);mean.rate=(phi_dot+chi*chi_dot)^2;";
  for (const char* lattices : {"", "N=5;regridN=32;regridVacuum=true"}) {
    Energies found = coupled::start("curved", words + lattices).measure()["observables"];
    const auto expected = [](double mass, int power) {
      double sum = 0;
      for (int mode = 1; mode < 32768; ++mode) {
        double k_squared = 0;
        for (const int n : {mode / 1024, mode / 32 % 32, mode % 32})
          k_squared += std::pow(0.125 * std::min(n, 32 - n), 2);
        sum += std::pow(k_squared + mass * mass, 0.5 * power) / 2;
      }
      return sum / (1e12 * std::pow(16 * std::numbers::pi, 3));
    };
    CHECK(found["u"] == near(expected(1, -1), 0.03));
    CHECK(found["chi"] == near(expected(2, -1), 0.03));
    CHECK(found["sigma"] == near(expected(3, -1), 0.03));
    CHECK(found["rate"] == near(expected(1, 1), 0.03));
    CHECK(std::abs(found["both"]) < 0.03 * found["chi"]);
  }
}

TEST_CASE("a move to a finer lattice keeps the energy of a massive field in any gauge, and can add the vacuum") {
  const std::string words = coupled::words_of("proca") +
                            "expansion=false;kCutOff=0;N=12;kIR=1;dt=0.02;evolver=VV2;start.phi=0.3*cos(x);"
                            "start.U1_0_Az=0.3*cos(z)+0.2*sin(y);start.psi_re=1+0.2*sin(x);start.psi_im_dot=0.5;";
  Simulation moved = coupled::start("proca", words + "regridN=24;regridTimes=1");
  const double before = moved.measure()["energies"]["E_tot"];
  moved.advance(1.1);
  CHECK(moved.lattice().extent(0) == 24);
  CHECK(moved.measure()["energies"]["E_tot"] == near(before, 0.005));
  CHECK(gauss_violation(moved) < 1e-12);

  // The first lattice has next to no modes, so nearly all are those of a start on the second.
  const std::string vacuum = coupled::words_of("dilaton") + weak + "initial_amplitudes=1e18;";
  Simulation filled = coupled::start("dilaton", vacuum + "N=4;dx=2.4;regridN=16;regridDt=0.01;regridVacuum=true");
  Energies found = filled.measure()["energies"];
  const Energies direct = coupled::start("dilaton", vacuum).measure()["energies"];
  for (const auto& [name, expected] : direct) CHECK(found[name] == near(expected, 0.03));
  CHECK(gauss_violation(filled) < 1e-12);
}

TEST_CASE("the momenta of links are loaded only by a model in which they mean the same") {
  const Scratch out;
  const std::string words =
      "N=6;dt=0.05;evolver=RK2;start.phi=0.4;start.SU2_C1x=sin(2*pi*z/L);start.SU2_C1y=cos(2*pi*z/L);";
  Simulation first = coupled::start("chromo", coupled::empty("chromo") + words);
  first.save(out.path("state.h5"));
  const std::string load = "load_file=" + out.path("state.h5");
  CHECK(simulate("chromo", load).measure()["energies"] == first.measure()["energies"]);
  CHECK(has_warned(simulate("chromo", load + ";axionReference=3"), "will jump"));
  CHECK(contains(error_of([&] { Simulation::resume(out.path("state.h5"), {"axionReference=3"}); }), "cannot resume"));
  CHECK(contains(error_of([&] { simulate("dressed", load + ";initial_amplitudes=0 0;unknownKeys=warn"); }),
                 "has the axion of SU(2)"));
}

TEST_CASE("a run with couplings resumes with the bits of an unbroken one") {
  for (const auto& [model, own] :
       std::vector<std::pair<std::string, std::string>>{{"curved", "evolver=RK3_3"},
                                                        {"dilaton", "evolver=VV2;friction.phi=0.3"},
                                                        {"dilaton", "evolver=PV2"},
                                                        {"proca", "evolver=LF;slope=0"},
                                                        {"dressed", "evolver=VV4;precision=float"},
                                                        {"chromo", "evolver=RK2;start.phi=0.4"}}) {
    const std::string row = concat(model, " ", own);
    INFO(row);
    const Scratch out;
    Simulation whole = coupled::start(
        model, concat(coupled::words_of(model), coupled::units, "N=6;kCutOff=4;dt=0.05;withGWs=true;", own));
    whole.advance(0.1);
    whole.save(out.path("state.h5"));
    whole.advance(0.2);
    Simulation resumed = Simulation::resume(out.path("state.h5"));
    resumed.advance(0.2);
    CHECK(resumed.measure()["energies"] == whole.measure()["energies"]);
    CHECK(resumed.spectra()["energy_gws"]["Omega_GW"][1] == whole.spectra()["energy_gws"]["Omega_GW"][1]);
  }
}

}  // namespace templat::test
