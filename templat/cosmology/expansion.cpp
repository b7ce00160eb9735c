#include "templat/cosmology/expansion.hpp"

#include <cmath>

namespace templat::detail {
namespace {

double gravity(const ProgramUnits& units) { return std::pow(units.f_star / planck_mass, 2); }

/// 1/p of a = s^p, which is 0 for exponential growth.
double inverse_power(const Expansion& expansion) {
  return 1.5 * (1 + expansion.equation_of_state) - expansion.units.alpha;
}

}  // namespace

double energy_density(const EnergySums& sums, double a) {
  return sums.kinetic / std::pow(a, 6) + sums.gradient / (a * a) + sums.potential +
         (sums.electric + sums.magnetic) / std::pow(a, 4);
}

double Expansion::prescribed_a(double t) const {
  if (kind == Kind::none) return 1;
  const double e_folds = initial_rate * (t - start);
  const double q = inverse_power(*this);
  return std::exp(q == 0 ? e_folds : std::log1p(q * e_folds) / q);
}

double Expansion::prescribed_a_dot(double t) const {
  if (kind == Kind::none) return 0;
  return initial_rate * prescribed_a(t) / (1 + inverse_power(*this) * initial_rate * (t - start));
}

double Expansion::acceleration(const EnergySums& sums, double a) const {
  if (is_prescribed()) return 0;
  const double alpha = units.alpha;
  return gravity(units) * std::pow(a, 2 * alpha + 1) / 3 *
         ((alpha - 2) * sums.kinetic / std::pow(a, 6) + alpha * sums.gradient / (a * a) + (alpha + 1) * sums.potential +
          (alpha - 1) * (sums.electric + sums.magnetic) / std::pow(a, 4));
}

double Expansion::constrained_a_dot_squared(const EnergySums& sums, double a) const {
  return gravity(units) * std::pow(a, 2 * units.alpha + 2) * energy_density(sums, a) / 3;
}

}  // namespace templat::detail
