#include "templat/simulation/background_rows.hpp"

#include <cmath>

namespace templat::detail {

void add_bath(Measured& measured, const Physics& physics, double bath) {
  if (!physics.extras.bath) return;
  measured.averages.sums.magnetic += bath;
  measured.averages.potential_terms.push_back({"E_bath", energy_unit, bath / std::pow(measured.moment.a, 4)});
}

std::vector<Row> all_rows(const Measured& measured, const Physics& physics, double first_energy) {
  const Averages& averages = measured.averages;
  const Expansion& expansion = physics.expansion;
  const double a = measured.moment.a;
  const double a_dot = measured.a_dot;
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
    const double change =
        physics.has_constraint() && measured.is_cancelled(first_energy) && measured.is_cancelled(energy)
            ? (energy - first_energy) / measured.size()
            : 1 - energy / first_energy;
    rows.push_back({"energy_conservation", {{"energy_cons", "1", energy == first_energy ? 0 : std::abs(change)}}});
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

std::vector<std::string> all_series(const Matter& matter, const Physics& physics) {
  std::vector<std::string> names = matter.names().series;
  for (const Row& row : all_rows({}, physics, 0)) names.push_back(row.series);
  return names;
}

std::vector<Row> sample_rows(Matter& matter, const Physics& physics, const Moment& moment) {
  Measured measured{.moment = moment, .averages = matter.averages(moment)};
  add_bath(measured, physics, 0);
  for (Row& row : matter.diagnostics(measured.averages, moment)) measured.averages.rows.push_back(std::move(row));
  return all_rows(measured, physics, 0);
}

}  // namespace templat::detail
