#pragma once

// The fields of the model "mixed" on the host, as std::complex matrices. It shares no arithmetic with the library.

#include <array>
#include <complex>

#include "laboratory.hpp"

namespace templat::test {

/// At a = 1.7, dx = 0.6 and beta = 2.25, with every field 0 and every coupling different.
inline const std::string mixed_setting =
    "dx=0.6;a0=1.7;f_star=1.5;kCutOff=0;initial_amplitudes=0;cmplx_field_initial_norm=0 0;"
    "cmplx_momentum_initial_norm=0 0;SU2Doublet_initial_norm=0;SU2Doublet_initial_momenta_norm=0;gU1s=0.7 "
    "0.5;gSU2s=0.9;"
    "CSU1_charges=1 -2 3;SU2DoubletU1_charges=0.5 -1;";

class GaugeMatrices {
 public:
  using Number = std::complex<double>;
  /// A matrix, row by row. A doublet is the first column of one, and a complex scalar its first element.
  using Matrix = std::array<Number, 4>;

  explicit GaugeMatrices(const Laboratory& lab);

  /// Applies a different random gauge transformation at every site, and writes the result to `lab`.
  void transform_into(const Laboratory& lab) const;
  /// L - J at every site, for both U(1) fields and the three colours.
  [[nodiscard]] std::vector<double> gauss_residuals() const;
  /// The traceless stress of all fields at every site, as the parts 11, 12, 13, 22, 23. Its SU(2) part is left out.
  [[nodiscard]] Table stress(double a) const;

 private:
  [[nodiscard]] int moved(int site, int axis, int steps) const;
  [[nodiscard]] double at(const std::string& name, int site) const { return arrays_.at(name)[site]; }
  [[nodiscard]] double potential(int field, int axis, int site, const char* prefix = "") const;
  [[nodiscard]] Matrix charged(int k, int site, const char* prefix = "") const;
  [[nodiscard]] Matrix link(int axis, int site, const char* prefix = "") const;

  int side_;
  double dx_;
  double beta_;
  const detail::GaugeFields& gauge_;
  std::map<std::string, std::vector<double>> arrays_;
};

}  // namespace templat::test
