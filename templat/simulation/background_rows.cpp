#include "templat/simulation/background_rows.hpp"

#include <cmath>

namespace templat::detail {

std::vector<Row> all_rows(const Averages& averages, const Expansion& expansion, double a, double a_dot,
                          double first_energy) {
  const double energy = expansion.total_energy(averages.sums, a, a_dot);
  std::vector<Row> rows = averages.rows;
  rows.push_back({"energies", averages.energies});
  for (const Quantity& term : averages.potential_terms) rows.back().quantities.push_back(term);
  if (expansion.non_minimal) {
    const auto [first, second] = expansion.coupled_energies(averages.sums, a, a_dot);
    rows.back().quantities.insert(
        rows.back().quantities.end(),
        {{"rhoNMC1", energy_unit, first}, {"rhoNMC2", energy_unit, second}, {"rhoNMC", energy_unit, first + second}});
  }
  rows.back().quantities.push_back({"E_tot", energy_unit, energy});

  if (expansion.kind == Expansion::Kind::none) {
    rows.push_back({"energy_conservation",
                    {{"energy_cons", "1", energy == first_energy ? 0 : std::abs(1 - energy / first_energy)}}});
    return rows;
  }
  rows.push_back({"scale_factor", {{"a", "1", a}, {"aDot", "omega_star", a_dot}, {"H", "omega_star", a_dot / a}}});
  if (expansion.non_minimal) rows.back().quantities.push_back({"R", "omega_star^2", expansion.ricci(averages.sums, a)});
  for (const Quantity& quantity : averages.beside_scale_factor) rows.back().quantities.push_back(quantity);
  if (expansion.is_prescribed()) return rows;
  const double left = a_dot * a_dot;
  const double right = expansion.constrained_a_dot_squared(averages.sums, a, a_dot);
  rows.push_back({"energy_conservation",
                  {{"rel_diff_friedmann", "1", left == right ? 0 : (left - right) / (left + right)},
                   {"LHS_friedmann", "omega_star^2", left},
                   {"RHS_friedmann", "omega_star^2", right}}});
  return rows;
}

std::vector<std::string> all_series(const Matter& matter, const Expansion& expansion) {
  std::vector<std::string> names = matter.names().series;
  for (const Row& row : all_rows({}, expansion, 1, 0, 0)) names.push_back(row.series);
  return names;
}

}  // namespace templat::detail
