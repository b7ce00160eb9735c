#include "templat/cosmology/background/expansion.hpp"

#include <cmath>

namespace templat::detail {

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

double Expansion::hubble(double a, double a_dot) const { return a_dot / std::pow(a, 1 + units.alpha); }

double Expansion::acceleration(const MeanMatter& matter, double a) const {
  if (is_prescribed()) return 0;
  const double alpha = units.alpha;
  return units.gravity() * std::pow(a, 2 * alpha + 1) / 6 * ((2 * alpha - 1) * matter.density - 3 * matter.pressure);
}

double Expansion::a_dot_squared_for(double density, double a) const {
  return units.gravity() * std::pow(a, 2 * units.alpha + 2) * density / 3;
}

double Expansion::constrained_a_dot(const MeanMatter& matter, double a) const {
  const double minimal = a_dot_squared_for(matter.density, a);
  if (!non_minimal) return std::sqrt(minimal);
  const double linear = units.gravity() * std::pow(a, units.alpha + 1) * matter.per_hubble / 6;
  return (linear + std::sqrt(linear * linear + planck_factor(matter) * minimal)) / planck_factor(matter);
}

std::array<double, 2> Expansion::coupled_energies(const MeanMatter& matter, double a, double a_dot) const {
  const double rate = hubble(a, a_dot);
  return {rate * rate * matter.per_hubble_squared, rate * matter.per_hubble};
}

double Expansion::total_energy(const MeanMatter& matter, double a, double a_dot) const {
  const auto [first, second] = coupled_energies(matter, a, a_dot);
  return matter.density + (first + second);
}

double Expansion::prescribed_ricci(double a) const {
  if (kind != Kind::fixed || given) return 0;
  return 6 * initial_rate * initial_rate * (2 - units.alpha - inverse_power()) *
         std::pow(a, -2 * (inverse_power() + units.alpha));
}

double Expansion::ricci(const MeanMatter& matter, double a) const {
  if (is_prescribed()) return prescribed_ricci(a);
  const double trace = matter.density - 3 * matter.pressure + matter.extra_trace;
  return units.gravity() * trace / (1 - units.gravity() * matter.trace_per_ricci);
}

double Expansion::planck_factor(const MeanMatter& matter) const {
  return is_prescribed() ? 1 : 1 - units.gravity() * matter.per_hubble_squared / 3;
}

// With a coupling to the curvature, the equation is (a^(1 - alpha) a')' = a^(2 + alpha) R / 6.
ExpansionStages::ExpansionStages(const Expansion& expansion, double a, double a_dot)
    : expansion_(expansion),
      by_ricci_(expansion.non_minimal && !expansion.is_prescribed()),
      power_(by_ricci_ ? 1 - expansion.units.alpha : 0),
      momentum_(std::pow(a, power_) * a_dot) {}

double ExpansionStages::a_dot(double a) const { return std::pow(a, -power_) * momentum_; }

double ExpansionStages::take(double a, const MeanMatter& matter, double ricci, double keep, double dt, double advance) {
  if (expansion_.driven) momentum_ = expansion_.constrained_a_dot(matter, a);
  const double force =
      by_ricci_ ? std::pow(a, 2 + expansion_.units.alpha) * ricci / 6 : expansion_.acceleration(matter, a);
  a_change_ = keep * a_change_ + dt * a_dot(a);
  momentum_change_ = keep * momentum_change_ + dt * force;
  momentum_ += advance * momentum_change_;
  return a + advance * a_change_;
}

}  // namespace templat::detail
