#include "templat/physics/waves/today.hpp"

#include <algorithm>
#include <cmath>

namespace templat::detail {
namespace {

constexpr double gev_seconds = 6.582119569e-25;                     // hbar
constexpr double temperature_today = 2.7255 * 8.617333262e-14;      // GeV
constexpr double entropy_degrees_today = 3.931;                     // Saikawa and Shirai, arXiv:1803.01038
constexpr double hubble_100 = gev_seconds * 1e5 / 3.0856775815e22;  // 100 km/s/Mpc in GeV

}  // namespace

LaterHistory read_later_history(Input& input) {
  LaterHistory history;
  history.degrees_of_freedom = input.positive("gReheating");
  history.entropy_degrees_of_freedom = input.positive("gsReheating");
  if (!input.given("TReheating")) {
    if (input.given("wReheating"))
      input.reject("wReheating", "needs the temperature at which that stage ends. Give TReheating, in GeV.");
    return history;
  }
  history.reheating_temperature = input.positive("TReheating");
  history.equation_of_state = input.real("wReheating");
  if (history.equation_of_state <= -1 || history.equation_of_state > 1)
    input.reject("wReheating", "must be above -1, and at most 1.");
  return history;
}

double h2_omega_of_radiation(const LaterHistory& history) {
  constexpr double of_photons = 2.473e-5;
  return of_photons * history.degrees_of_freedom / 2 *
         std::pow(entropy_degrees_today / history.entropy_degrees_of_freedom, 4.0 / 3);
}

Redshift redshift_to_today(const LaterHistory& history, const ProgramUnits& units, double a, double total_energy) {
  const double energy_unit_gev = std::pow(units.f_star * units.omega_star, 2);
  const double energy = total_energy * energy_unit_gev;
  const double radiation_constant = std::pow(std::numbers::pi, 2) / 30 * history.degrees_of_freedom;
  // A universe that is already colder than its reheating temperature is radiation from now on.
  const double at_reheating = std::min(energy, radiation_constant * std::pow(history.reheating_temperature, 4));
  const double temperature = std::pow(at_reheating / radiation_constant, 0.25);
  const double shrinkage = std::pow(at_reheating / energy, 1 / (3 * (1 + history.equation_of_state))) *
                           std::cbrt(entropy_degrees_today / history.entropy_degrees_of_freedom) * temperature_today /
                           temperature;
  return {shrinkage * units.omega_star / (a * 2 * std::numbers::pi * gev_seconds),
          std::pow(shrinkage, 4) * energy_unit_gev / (3 * std::pow(hubble_100 * planck_mass, 2))};
}

}  // namespace templat::detail
