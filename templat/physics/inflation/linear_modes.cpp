#include "templat/physics/inflation/linear_modes.hpp"

#include <algorithm>
#include <cmath>

#include "templat/numerics/eigensystem.hpp"

namespace templat::detail {

LinearModes::LinearModes(int fields, std::vector<double> k, int dilution)
    : fields_(fields),
      k_(std::move(k)),
      dilution_(dilution),
      values_(place(fields, 0)),
      velocities_(values_),
      work_(2 * values_.size()) {}

/// Two solutions with constant coefficients, each a weighted mean over the step, make a Magnus step without
/// commutators (Blanes and Moan, Appl. Numer. Math. 56, 1519 (2006)). The velocity times a^dilution is the momentum.
void LinearModes::step(double length, const std::array<ModeEquation, 3>& equations, std::size_t count) {
  std::array<double, 3> inertias{};
  for (int j = 0; j < 3; ++j) inertias[j] = std::exp(dilution_ * (equations[j].efolds - equations[0].efolds));
  for (const std::array<double, 3>& weights : {std::array{3.0, 4.0, -1.0}, {-1.0, 4.0, 3.0}}) {
    ConstantEquation mean{.masses = std::vector<double>(equations[0].masses_squared.size())};
    for (int j = 0; j < 3; ++j) {
      const ModeEquation& equation = equations[j];
      const double lasts = weights[j] / 12 * length * equation.pace;
      const double per_area = lasts * inertias[j] * std::exp(-2 * equation.efolds);
      mean.drift += lasts / inertias[j];
      mean.of_k_squared += per_area;
      mean.of_k += per_area * equation.chiral;
      for (std::size_t at = 0; at < mean.masses.size(); ++at)
        mean.masses[at] += lasts * inertias[j] * equation.masses_squared[at];
    }
    solve(mean, count);
  }
  const double shrinkage = 1 / inertias[2];
  for (double& velocity : velocities_) velocity *= shrinkage;
}

void LinearModes::solve(const ConstantEquation& equation, std::size_t count) {
  if (fields_ == 1) return oscillate(0, equation, equation.masses[0], count);
  const Eigensystem masses = eigensystem_of(equation.masses, fields_);
  turn(masses.vectors, false, count);
  for (int f = 0; f < fields_; ++f) oscillate(f, equation, masses.values[f], count);
  turn(masses.vectors, true, count);
}

void LinearModes::oscillate(int field, const ConstantEquation& equation, double mass, std::size_t count) {
  const double drift = equation.drift;
  const double of_k_squared = equation.of_k_squared;
  const double of_k = equation.of_k;
  const double* const k = k_.data();
  double* const cosines = work_.data();
  double* const drifts = cosines + k_.size();
  double* const kicks = drifts + k_.size();
  TEMPLAT_SIMD
  for (std::size_t i = 0; i < count; ++i) {
    const double stiffness = k[i] * (k[i] * of_k_squared + of_k) + mass;
    // The series of cos(phase) and sin(phase) / phase also hold for an unstable mode.
    double even = 1;
    double odd = 1;
    TEMPLAT_UNROLL
    for (int n = 14; n > 0; n -= 2) {
      even = 1 - even * (drift * stiffness * (1.0 / (n * (n - 1))));
      odd = 1 - odd * (drift * stiffness * (1.0 / (n * (n + 1))));
    }
    cosines[i] = even;
    drifts[i] = odd * drift;
    kicks[i] = odd * stiffness;
  }
  for (int solution = 0; solution < solutions(); ++solution) {
    double* const x = &values_[place(field, solution)];
    double* const p = &velocities_[place(field, solution)];
    TEMPLAT_SIMD
    for (std::size_t i = 0; i < count; ++i) {
      const double before = x[i];
      x[i] = cosines[i] * before + drifts[i] * p[i];
      p[i] = cosines[i] * p[i] - kicks[i] * before;
    }
  }
}

void LinearModes::turn(const std::vector<double>& vectors, bool back, std::size_t count) {
  for (std::vector<double>* const all : {&values_, &velocities_})
    for (int solution = 0; solution < solutions(); ++solution) {
      for (int f = 0; f < fields_; ++f) std::copy_n(&(*all)[place(f, solution)], count, &work_[f * count]);
      for (int f = 0; f < fields_; ++f) {
        double* const turned = &(*all)[place(f, solution)];
        std::fill_n(turned, count, 0.0);
        for (int g = 0; g < fields_; ++g) {
          const double weight = vectors[back ? g * fields_ + f : f * fields_ + g];
          const double* const part = &work_[g * count];
          TEMPLAT_SIMD
          for (std::size_t i = 0; i < count; ++i) turned[i] += weight * part[i];
        }
      }
    }
}

double eigenvalue_bound(const std::vector<double>& matrix, int side) {
  double bound = 0;
  for (int i = 0; i < side; ++i) {
    double sum = 0;
    for (int j = 0; j < side; ++j) sum += std::abs(matrix[i * side + j]);
    bound = std::max(bound, sum);
  }
  return bound;
}

}  // namespace templat::detail
