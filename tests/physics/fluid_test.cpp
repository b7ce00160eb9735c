// The fluid against linear theory, exact solutions and its conservation laws.

#include <numbers>

#include "physics/fluid_words.hpp"

namespace templat::test {
namespace {

constexpr double wave_number = 2 * std::numbers::pi;
const double sound_speed = 1 / std::numbers::sqrt3;

std::string sound_wave(double amplitude) {
  return concat("start.fluid_vx=", amplitude, "*sin(2*pi*x);start.fluid_e=", amplitude, "*4/sqrt(3)*sin(2*pi*x)");
}

/// The rms error of v_x at t = 2, over its amplitude.
double error_of_sound(int sites, double amplitude, const std::string& precision) {
  Laboratory lab = plain_fluid(fluid_line(sites, sound_wave(amplitude) + ";precision=" + precision));
  lab.evolve_to(2);
  const std::vector<double> v = at_sites(lab, "fluid_vx");
  double squared = 0;
  for (int i = 0; i < sites; ++i)
    squared += std::pow(v[i] / amplitude - std::sin(wave_number * (1.0 * i / sites - 2 * sound_speed)), 2) / sites;
  return std::sqrt(squared);
}

TEST_CASE("a sound wave travels at 1 / sqrt(3), with errors of fifth order" * doctest::test_suite("long")) {
  for (const auto& [sites, error] : {std::pair{16, 9.2e-4}, {32, 3.0e-5}, {64, 1.4e-6}})
    CHECK(error_of_sound(sites, 1e-8, "double") < 1.5 * error);
  // Float needs a wave that stands out from the rounding of E, which acts at random in each of up to 1536 stages. At
  // this height that adds about as much to the error as the wave's steepening does, which is k t v / 4 = 1e-3.
  for (const int sites : {16, 32, 64}) CHECK(error_of_sound(sites, 3e-4, "float") < 3e-3);
}

TEST_CASE("viscosity damps sound at 4 nu k^2 / 3 and shear at nu k^2" * doctest::test_suite("long")) {
  const double nu = 0.005;
  const auto rate = [&](const std::string& start, const char* part, double weight_of_e, const char* expansion) {
    Laboratory lab = plain_fluid(fluid_line(32, concat("fluidViscosity=", nu, ";", start, expansion)));
    const auto power = [&] {
      const std::vector<double> v = at_sites(lab, part);
      const std::vector<double> e = at_sites(lab, "fluid_e");
      double sum = 0;
      for (std::size_t i = 0; i < v.size(); ++i)
        sum += v[i] * v[i] + weight_of_e * std::pow(e[i] * std::pow(lab.a(), 4) - 1, 2);
      return sum;
    };
    const double first = power();
    lab.evolve_to(2);
    return std::log(first / power()) / 2;
  };
  // The amplitude of sound decays at half of that rate. The comoving nu makes conformal time look flat.
  for (const char* expansion : {"", ";expansion=true"}) {
    CHECK(rate(sound_wave(1e-8), "fluid_vx", 3.0 / 16, expansion) ==
          near(4 * nu * wave_number * wave_number / 3, 0.015));
    CHECK(rate("start.fluid_vy=1e-8*sin(2*pi*x)", "fluid_vy", 0, expansion) ==
          near(2 * nu * wave_number * wave_number, 0.015));
  }
}

TEST_CASE("a shock tube has the exact plateau and speed of the shock" * doctest::test_suite("long")) {
  for (const char* precision : {"double", "float"}) {
    Laboratory lab = plain_fluid(fluid_line(400, concat("start.fluid_e=9*(x<0.5);precision=", precision)));
    lab.evolve_to(0.2);
    const double v = 0.463381;
    const double tail = 0.5 + 0.2 * (v - sound_speed) / (1 - v * sound_speed);
    const double shock = 0.5 + 0.2 * 0.752115;
    const auto is_in_middle = [&](std::size_t i) {
      return std::abs(i / 400.0 - (tail + shock) / 2) < (shock - tail) / 4;
    };
    const std::vector<double> e = at_sites(lab, "fluid_e");
    CHECK(mean_where(e, is_in_middle) == near(3.139832, 5e-4));
    CHECK(mean_where(at_sites(lab, "fluid_vx"), is_in_middle) == near(v, 5e-4));
    const auto ahead = std::find_if(e.begin() + 200, e.end(), [](double value) { return value < 2.07; });
    CHECK(std::abs((ahead - e.begin()) - 400 * shock) < 1);
    CHECK(lab.simulation.measure()["fluid"]["repairs"] == 0);
  }
}

TEST_CASE("streams that open a vacuum fail, or are repaired and reported with the energy kept") {
  const std::string words =
      "input=physics/flat_space.in;" + fluid_line(400, "start.fluid_vx=0.99-1.98*(x>=0.5);tMax=0.2");
  CHECK(contains(error_of<RunError>([&] { simulate("fluid", words).finish(); }), "more than fluidRepairLimit = 0.01"));

  Simulation allowed = simulate("fluid", words + ";fluidRepairLimit=1;mean.heat=fluid_e*(abs(x-0.49875)<0.025)");
  const double energy = allowed.measure()["energies"]["E_tot"];
  allowed.finish();
  auto last = allowed.measure();
  CHECK(last["energies"]["E_tot"] == near(energy, 1e-13));
  CHECK(last["observables"]["heat"] / 0.05 == near(264.67, 0.005));
  CHECK(last["fluid"]["repairs"] > 0);
  CHECK(last["fluid"]["fallbacks"] > 0);
  REQUIRE(allowed.warnings().size() == 2);
  CHECK(contains(allowed.warnings()[0], "the fluid had to be repaired at"));
  CHECK(contains(allowed.warnings()[1],
                 concat("needed ", static_cast<int>(last["fluid"]["repairs"]), " repairs in all")));
}

TEST_CASE("radiation in conformal time does not feel the expansion that it drives") {
  const std::string words = fluid_line(32, "start.fluid_vx=0.3*sin(2*pi*x)");
  Laboratory flat = plain_fluid(words);
  Laboratory expanding = plain_fluid(words + ";expansion=true");
  flat.evolve_to(1);
  expanding.evolve_to(1);
  for (const char* array : {"fluid_E", "fluid_S_0"})
    CHECK(relative_difference(expanding.values(array), flat.values(array)) < 1e-13);
  CHECK(expanding.a() == near(1.5956452474, 1e-10));
}

TEST_CASE("another equation of state keeps the Friedmann equation and the entropy" * doctest::test_suite("long")) {
  Laboratory waves = plain_fluid(fluid_line(32, "expansion=true;fluidEoS=0.1;start.fluid_vx=0.3*sin(2*pi*x)"));
  waves.evolve_to(1);
  CHECK(std::abs(waves.simulation.measure()["energy_conservation"]["rel_diff_friedmann"]) < 1e-9);

  Laboratory stream = plain_fluid(fluid_line(8, "expansion=true;fluidEoS=0.1;start.fluid_vx=0.6"));
  const auto entropy = [&] {
    return std::pow(stream.a(), 3) * std::pow(at_sites(stream, "fluid_e")[0], 1 / 1.1) /
           std::sqrt(1 - std::pow(at_sites(stream, "fluid_vx")[0], 2));
  };
  const double first = entropy();
  stream.evolve_to(1);
  CHECK(entropy() == near(first, 1e-7));
}

TEST_CASE("a steady helical flow drives the waves of its one mode" * doctest::test_suite("long")) {
  const std::string words =
      "N=32;kIR=1;dt=0.02;tMax=1;withGWs=true;start.fluid_vy=0.3*sin(x);start.fluid_vz=0.3*cos(x);expansion=";
  for (const auto& [expansion, energy] : {std::pair{"false", 1.84163e-3}, {"true", 5.12801e-5}}) {
    Laboratory lab = plain_fluid(words + expansion);
    lab.evolve_to(1);
    CHECK(lab.simulation.spectra()["energies_gws"]["rhoGW"][0] == near(energy, 0.003));
  }
}

TEST_CASE("a Gaussian start has the variance that its keys give to each kind of flow") {
  // Slow enough for W v to be v. The band has about 1,600 independent modes in three dimensions, and 250 in two.
  for (const auto& [lattice, band, tolerance] :
       {std::tuple{"N=24", "(k>3.5)*(k<9.5)", 0.1}, {"dimensions=2;N=32", "(k>3.5)*(k<13.5)", 0.25}})
    for (const auto& [own, other] : {std::pair{"compressional", "vortical"}, {"vortical", "compressional"}}) {
      Laboratory lab =
          plain_fluid(concat(lattice, ";kIR=1;dt=0.01;baseSeed=3;startSpectrum.fluid_", own, "=1e-14*", band));
      auto spectra = lab.simulation.spectra()["fluid"];
      const std::size_t end = contains(band, "9.5") ? 9 : 13;
      const auto is_in_band = [&](std::size_t bin) { return bin >= 3 && bin < end; };
      CHECK(mean_where(spectra[own], is_in_band) == near(1e-14, tolerance));
      CHECK(mean_where(spectra[other], is_in_band) < 1e-26);
      CHECK(std::pow(lab.simulation.measure()["fluid"]["v_rms"], 2) ==
            near(1e-14 * std::log((end + 0.5) / 3.5), tolerance));
    }
}

TEST_CASE("the spectra split a flow along k and across it, in any dimension") {
  for (const int dimensions : {1, 2, 3}) {
    const char* const wave = dimensions == 1 ? "*sin(5*x)" : "*sin(3*x+4*y)";
    Laboratory lab = plain_fluid(concat("N=12;kIR=1;dt=0.01;dimensions=", dimensions, ";start.fluid_vx=0.1", wave,
                                        ";start.fluid_vy=0.2", wave, ";start.fluid_vz=0.3", wave,
                                        ";fluidDensity=2;start.fluid_e=0.8", wave));
    auto spectra = lab.simulation.spectra()["fluid"];
    const double along = dimensions == 1 ? 0.1 : 0.22;
    const double per_variance = spectra["contrast"][4] / 0.16;
    CHECK(per_variance > 0);
    CHECK(spectra["compressional"][4] == near(per_variance * along * along, 1e-12));
    CHECK(spectra["vortical"][4] == near(per_variance * (0.14 - along * along), 1e-12));
  }
}

TEST_CASE("the averages and the quantities at the sites are those of a uniform stream") {
  Laboratory lab = plain_fluid(
      "dimensions=2;N=12;dx=1;dt=0.1;expansion=true;a0=2;fluidDensity=48;start.fluid_vy=0.36;start.fluid_vz=0.48");
  const double kinetic = 64 * 0.36 / 0.64;
  auto rows = lab.simulation.measure();
  const std::map<std::string, double> expected{
      {"e", 48},     {"K", kinetic / (48 + kinetic)}, {"v_rms", 0.6},          {"v_max", 0.6},
      {"U_f", 0.75}, {"S_y", 16 * 100 * 0.36},        {"S_z", 16 * 100 * 0.48}};
  for (const auto& [column, value] : expected) CHECK(rows["fluid"][column] == near(value, 1e-13));
  CHECK(rows["energies"]["E_fluid"] == near(48 + kinetic, 1e-13));
  for (const auto& [name, value] : {std::pair{"fluid_e", 48.0},
                                    {"fluid_kinetic", kinetic},
                                    {"fluid_vy", 0.36},
                                    {"fluid_vz", 0.48},
                                    {"fluid_T", 2.0},
                                    {"E", 48 + kinetic}})
    CHECK(at_sites(lab, name)[7] == near(value, 1e-13));
  for (const char* name : {"fluid_vx", "fluid_broken"}) CHECK(at_sites(lab, name)[7] == 0);
}

TEST_CASE("a fluid refuses what it cannot do, and says how to go on") {
  check_refusals("fluid", "N=12;dx=1",
                 {{"evolver=LF", "must be RK3_3, RK3_4 or RK4_5"},
                  {"evolver=RK2", "must be RK3_3, RK3_4 or RK4_5"},
                  {"dt=0.41", "(1 + 3 fluidViscosity / dx) <= 0.4. Lower dt to 0.4"},
                  {"fluidViscosity=5.1", "is too long"},
                  {"fluidViscosity=-1", "fluidViscosity"},
                  {"fluidEoS=0", "fluidEoS"},
                  {"fluidEoS=1.1", "at most 1"},
                  {"start.fluid_e=-1*(x>5)", "not positive at 864 sites"},
                  {"start.fluid_vx=0.8;start.fluid_vz=0.7", "speed of light"},
                  {"start.fluid_vx=1/x", "start.fluid_vx is not finite"},
                  {"startSpectrum.fluid_vortical=-1", "not negative"},
                  {"start.fluid_vortical=1", "unknown key"},
                  {"nucleation=simultaneous", "needs a scalar"},
                  {"laplacianOrder=4", "must be 2"},
                  {"bath=true", "this model has none"},
                  {"gravity=linear", "cannot be combined with a fluid"}});
  check_refusals("fluid", "dx=1",
                 {{concat("dimensions=1;N=", 3 * Communicator().size() - 1), "this model needs 3. Raise N"}});
  CHECK(simulate("fluid", "N=12;dx=1;dt=0.4").warnings().empty());
  CHECK(has_warned(simulate("fluid", "N=12;dx=1;dt=0.1;fluidDensity=1e7"), "made for 1e-6 to 1e6"));
}

}  // namespace
}  // namespace templat::test
