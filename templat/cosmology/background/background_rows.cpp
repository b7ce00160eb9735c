#include "templat/cosmology/background/background_rows.hpp"

#include <cmath>

namespace templat::detail {

std::vector<Row> all_rows(const Measured& measured, const Universe& universe, double first_energy) {
  const Averages& averages = measured.averages;
  const Expansion& expansion = universe.expansion;
  const double a = measured.moment.a;
  const double a_dot = measured.a_dot;
  const double energy = measured.energy;
  std::vector<Row> rows = averages.rows;
  rows.push_back({"energies", averages.energies});
  for (const Quantity& term : averages.last_energies) rows.back().quantities.push_back(term);
  if (expansion.non_minimal) {
    const auto [first, second] = expansion.coupled_energies(measured.matter, a, a_dot);
    rows.back().quantities.insert(
        rows.back().quantities.end(),
        {{"rhoNMC1", energy_unit, first}, {"rhoNMC2", energy_unit, second}, {"rhoNMC", energy_unit, first + second}});
  }
  rows.back().quantities.push_back({"E_tot", energy_unit, energy});

  if (expansion.kind == Expansion::Kind::none) {
    const double change =
        universe.character.has_constraint && measured.is_cancelled(first_energy) && measured.is_cancelled(energy)
            ? (energy - first_energy) / measured.size()
            : 1 - energy / first_energy;
    rows.push_back({"energy_conservation", {{"energy_cons", "1", energy == first_energy ? 0 : std::abs(change)}}});
    return rows;
  }
  rows.push_back({"scale_factor", {{"a", "1", a}, {"aDot", "omega_star", a_dot}, {"H", "omega_star", a_dot / a}}});
  if (expansion.non_minimal)
    rows.back().quantities.push_back({"R", "omega_star^2", expansion.ricci(measured.matter, a)});
  for (const Quantity& quantity : averages.beside_scale_factor) rows.back().quantities.push_back(quantity);
  if (expansion.is_prescribed()) return rows;
  const double left = a_dot * a_dot;
  const double right = expansion.a_dot_squared_for(energy, a);
  rows.push_back({"energy_conservation",
                  {{"rel_diff_friedmann", "1", left == right ? 0 : (left - right) / (left + right)},
                   {"LHS_friedmann", "omega_star^2", left},
                   {"RHS_friedmann", "omega_star^2", right}}});
  return rows;
}

}  // namespace templat::detail
