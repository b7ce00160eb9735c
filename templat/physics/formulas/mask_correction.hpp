#pragma once

// Spectra whose bins may be negative, and the one of them that removes the bias of a mask. All are collective.

#include "templat/cosmology/measure/workbench.hpp"

namespace templat::detail {

/// How many arrays MaskCorrection borrows.
inline constexpr int arrays_for_correction = 1;

/// With NaN in the columns of the spread, if the run has those.
Spectrum spectrum_without_spread(const Universe& universe, std::vector<double> values);

/// Bins `factor` times the real parts of the transform's modes, in place of their squares. It uses up the modes.
Spectrum signed_spectrum(Workbench& bench, double factor);

/// With C_f(r) the mean of f(n) f(n + r), a field u that is independent of its mask M has C_u = C_Mu / C_M.
class MaskCorrection {
 public:
  /// The spectrum of u from that. The functions put M, and M u, into the sites of the transform. If the mask leaves
  /// too few pairs of sites at some distance, all bins are NaN, and the first time it warns about `key`.
  Spectrum spectrum(Workbench& bench, const std::function<void()>& write_mask,
                    const std::function<void()>& write_masked, const std::string& key, double t);

 private:
  bool has_warned_ = false;
};

}  // namespace templat::detail
