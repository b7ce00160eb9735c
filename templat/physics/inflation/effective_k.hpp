#pragma once

// The effective wavenumber k of a mode, whose square is the eigenvalue of minus the lattice's Laplacian. On the lattice
// a mode evolves as one of that k does in the continuum, so the spectra of inflation are binned by it.

#include "templat/cosmology/measure/workbench.hpp"

namespace templat::detail {

/// That of a mode with `n` waves along one axis.
double effective_k_squared(const Geometry& geometry, std::int64_t n);

class EffectiveK {
 public:
  explicit EffectiveK(const Geometry& geometry);

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double squared(const Index<3>& n) const {
    const double* const table = along_axis_.data<double>();
    return table[larger(n[0], -n[0])] + (table[larger(n[1], -n[1])] + table[larger(n[2], -n[2])]);
  }

 private:
  Buffer along_axis_;
};

/// The bins of other spectra, with the effective k in place of the linear one. Everything is collective.
class EffectiveSpectra {
 public:
  /// `width` is in units of kIR.
  EffectiveSpectra(const Workbench& bench, double width);

  [[nodiscard]] const Bins& bins() const { return bins_; }
  /// Each bin's mean of k^exponent |mode|^2 (dx / N)^3 / (2 pi^2), for the modes in the transform.
  [[nodiscard]] Spectrum measure(int exponent = 3) const;
  [[nodiscard]] SpectrumSet set_of(const std::string& name, std::vector<Spectrum> spectra) const {
    return {{name}, bins_, std::move(spectra), true};
  }

 private:
  /// For every bin, the sum of k^exponent, times |mode|^2 if wanted.
  [[nodiscard]] std::vector<double> sums(int exponent, bool with_modes) const;

  const Workbench& bench_;
  EffectiveK k_;
  double width_;
  std::vector<std::size_t> filled_;
  Bins bins_;
};

}  // namespace templat::detail
