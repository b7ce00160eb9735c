#pragma once

// The one solver of linear modes, for spectra, Floquet exponents and the resonance band.

#include <array>
#include <vector>

#include "templat/physics/inflation/homogeneous.hpp"

namespace templat::detail {

/// The equation x'' + dilution H x' + ((k^2 + chiral k) / a^2 + masses_squared) x = 0 at one time. Its primes are
/// derivatives by cosmic time, and x has a component for each field.
struct ModeEquation {
  ModeEquation(const Homogeneous& background, std::vector<double> its_masses_squared, double its_chiral = 0)
      : efolds(background.efolds),
        pace(background.pace()),
        masses_squared(std::move(its_masses_squared)),
        chiral(its_chiral) {}

  double efolds;
  double pace;
  std::vector<double> masses_squared;  ///< A symmetric matrix, row by row.
  double chiral;
};

/// For each wavenumber, twice as many real solutions as there are fields. All start at 0.
class LinearModes {
 public:
  /// `dilution` is 3 for scalars and tensors, and 1 for vector fields.
  LinearModes(int fields, std::vector<double> k, int dilution = 3);

  [[nodiscard]] int fields() const { return fields_; }
  [[nodiscard]] int solutions() const { return 2 * fields_; }
  [[nodiscard]] const std::vector<double>& k() const { return k_; }
  double& value(std::size_t mode, int field, int solution) { return values_[place(field, solution) + mode]; }
  double& velocity(std::size_t mode, int field, int solution) { return velocities_[place(field, solution) + mode]; }
  [[nodiscard]] double value(std::size_t mode, int field, int solution) const {
    return values_[place(field, solution) + mode];
  }
  [[nodiscard]] double velocity(std::size_t mode, int field, int solution) const {
    return velocities_[place(field, solution) + mode];
  }

  /// Takes the first `count` modes through a step of the background's clock, given the equation at its start, middle
  /// and end. It is of fourth order, and exact for constant coefficients while no phase grows by more than 2.5.
  void step(double length, const std::array<ModeEquation, 3>& equations, std::size_t count);
  void step(double length, const std::array<ModeEquation, 3>& equations) { step(length, equations, k_.size()); }

 private:
  /// x' = drift p and p' = -(of_k_squared k^2 + of_k k + masses) x, for a unit of time.
  struct ConstantEquation {
    double drift = 0;
    double of_k_squared = 0;
    double of_k = 0;
    std::vector<double> masses;
  };

  [[nodiscard]] std::size_t place(int field, int solution) const {
    return (field * solutions() + solution) * k_.size();
  }
  void solve(const ConstantEquation& equation, std::size_t count);
  void oscillate(int field, const ConstantEquation& equation, double mass, std::size_t count);
  /// Into the basis of those vectors, or back from it.
  void turn(const std::vector<double>& vectors, bool back, std::size_t count);

  int fields_;
  std::vector<double> k_;
  int dilution_;
  std::vector<double> values_;
  std::vector<double> velocities_;
  std::vector<double> work_;
};

/// No eigenvalue of a square matrix is larger than this in magnitude.
double eigenvalue_bound(const std::vector<double>& matrix, int side);

}  // namespace templat::detail
