#pragma once

// The choices that the physics is given, in program units.

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "templat/cosmology/model_setup.hpp"
#include "templat/cosmology/scalars/model.hpp"

namespace templat::detail {

struct SpectrumSettings {
  int type = 1;     ///< 1: the true mode count; 2: the continuum's; 0: the raw power, unbinned only.
  int version = 1;  ///< The radius of a bin is 1: its centre; 2: its mean; 3: each mode's own.
  double bin_width = 1;
  bool with_spread = false;
  bool unbinned = false;
  bool occupation_numbers = false;
};

/// Variances of a field and of its time derivative in cosmic time, against k.
struct ExternalSpectrum {
  std::vector<double> k;
  std::vector<double> field;
  std::vector<double> derivative;
};

struct StartSettings {
  std::string seed;
  double cutoff = std::numeric_limits<double>::infinity();
  /// One for each scalar, or none at all; the vacuum where it is absent.
  std::vector<std::optional<ExternalSpectrum>> external;
};

/// Further series, taken with the averages.
struct DiagnosticSettings {
  bool covariance = false;
  bool extremes = false;
  int histogram_bins = 0;
};

struct Physics {
  std::shared_ptr<const ScalarModel> model;
  ModelFacts facts;
  Geometry geometry;
  Precision precision = Precision::twice;
  StartSettings start;
  SpectrumSettings spectra;
  DiagnosticSettings diagnostics;

  [[nodiscard]] bool has_fluctuations() const {
    return start.cutoff >= geometry.k_ir && (facts.field_noise != 0 || facts.momentum_noise != 0);
  }

  /// The homogeneous start.
  [[nodiscard]] std::vector<double> initial_phi() const {
    std::vector<double> phi = facts.amplitudes;
    for (double& value : phi) value /= facts.units.f_star;
    return phi;
  }
  [[nodiscard]] double initial_pi(int field, double a) const {
    return a * a * a * facts.momenta[field] / (facts.units.f_star * facts.units.omega_star);
  }
};

}  // namespace templat::detail
