#include "templat/cosmology/expansion.hpp"

#include <cmath>

namespace templat::detail {
namespace {

double gravity(const ProgramUnits& units) { return std::pow(units.f_star / planck_mass, 2); }

}  // namespace

double energy_density(const EnergySums& sums, double a) {
  return sums.kinetic / std::pow(a, 6) + sums.gradient / (a * a) + sums.potential +
         (sums.electric + sums.magnetic) / std::pow(a, 4);
}

double Expansion::prescribed_a(double t) const {
  if (kind == Kind::none) return 1;
  if (given) return given(t)[0];
  const double e_folds = initial_rate * (t - start);
  const double q = inverse_power();
  return std::exp(q == 0 ? e_folds : std::log1p(q * e_folds) / q);
}

double Expansion::prescribed_a_dot(double t) const {
  if (kind == Kind::none) return 0;
  if (given) return given(t)[1];
  return initial_rate * prescribed_a(t) / (1 + inverse_power() * initial_rate * (t - start));
}

double Expansion::acceleration(const EnergySums& sums, double a) const {
  if (is_prescribed()) return 0;
  const double alpha = units.alpha;
  return gravity(units) * std::pow(a, 2 * alpha + 1) / 3 *
         ((alpha - 2) * sums.kinetic / std::pow(a, 6) + alpha * sums.gradient / (a * a) + (alpha + 1) * sums.potential +
          (alpha - 1) * (sums.electric + sums.magnetic) / std::pow(a, 4));
}

double Expansion::constrained_a_dot_squared(const EnergySums& sums, double a, double a_dot) const {
  return gravity(units) * std::pow(a, 2 * units.alpha + 2) * total_energy(sums, a, a_dot) / 3;
}

double Expansion::constrained_a_dot(const EnergySums& sums, double a) const {
  const double minimal = constrained_a_dot_squared(sums, a);
  if (!non_minimal) return std::sqrt(minimal);
  const double linear = gravity(units) * std::pow(a, units.alpha - 2) * sums.coupled.product;
  return (linear + std::sqrt(linear * linear + planck_factor(sums) * minimal)) / planck_factor(sums);
}

double Expansion::prescribed_ricci(double a) const {
  if (kind != Kind::fixed || given) return 0;
  return 6 * initial_rate * initial_rate * (2 - units.alpha - inverse_power()) *
         std::pow(a, -2 * (inverse_power() + units.alpha));
}

double Expansion::ricci(const EnergySums& sums, double a) const {
  if (is_prescribed()) return prescribed_ricci(a);
  const CoupledSums& coupled = sums.coupled;
  const double trace = (12 * coupled.kinetic - 2 * sums.kinetic) / std::pow(a, 6) +
                       (2 * sums.gradient - 12 * coupled.gradient) / (a * a) + 4 * sums.potential - 6 * coupled.virial;
  return gravity(units) * trace / (1 + gravity(units) * coupled.trace_square);
}

std::array<double, 2> Expansion::coupled_energies(const EnergySums& sums, double a, double a_dot) const {
  const double hubble = a_dot / std::pow(a, 1 + units.alpha);
  return {3 * hubble * hubble * sums.coupled.square, 6 * hubble * sums.coupled.product / std::pow(a, 3)};
}

double Expansion::total_energy(const EnergySums& sums, double a, double a_dot) const {
  const auto [first, second] = coupled_energies(sums, a, a_dot);
  return energy_density(sums, a) + (first + second);
}

double Expansion::planck_factor(const EnergySums& sums) const {
  return is_prescribed() ? 1 : 1 - gravity(units) * sums.coupled.square;
}

}  // namespace templat::detail
