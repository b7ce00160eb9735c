#pragma once

// The spectra of curvature, isocurvature and tensors that linear theory gives.

#include <vector>

#include "templat/numerics/eigensystem.hpp"
#include "templat/physics/inflation/homogeneous.hpp"

namespace templat::detail {

/// The error of the vacuum is about (a H / k)^3, and so about 1% at this k / (a H).
inline constexpr double least_depth = 5;

/// V_IJ + M_IJ - (2 - epsilon) H^2. With k^2 / a^2 added, its eigenvalues are the squared frequencies of the vacuum.
Eigensystem vacuum_masses(const Homogeneous& background);

/// Each is NaN for a mode that has no vacuum where it starts.
struct LinearPower {
  double curvature = NAN;
  double isocurvature = NAN;
  double tensor = NAN;
};

struct LinearSpectra {
  std::vector<LinearPower> powers;
  bool has_met_kink = false;
};

/// At ln a = `end`, for wavenumbers in any order. Each mode starts in the vacuum at k = 100 a H, or with the background
/// if that is later. All are NaN if the background cannot be followed so far.
LinearSpectra linear_spectra(Homogeneous background, const std::vector<double>& k, double end);

}  // namespace templat::detail
