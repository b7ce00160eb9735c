#pragma once

// The choices that the physics is given, in program units.

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "templat/cosmology/expansion.hpp"
#include "templat/cosmology/extras/settings.hpp"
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
  bool chiral = false;
};

/// Variances of a field and of its time derivative in cosmic time, against k.
struct ExternalSpectrum {
  std::vector<double> k;
  std::vector<double> field;
  std::vector<double> derivative;
};

/// What a gauge field starts with, beside the electric field that its Gauss law demands.
enum class GaugeModes {
  none,
  electric_vacuum,  ///< Transverse vacuum modes in the electric field alone.
  vacuum,           ///< In the potential too.
};

/// A Gaussian field from which defects form.
enum class NetworkStart { none, correlated, white };

struct StartSettings {
  std::string seed;
  double cutoff = std::numeric_limits<double>::infinity();
  /// One for each scalar, or none at all; the vacuum where it is absent.
  std::vector<std::optional<ExternalSpectrum>> external;
  bool homogeneous_singlets = false;
  GaugeModes u1 = GaugeModes::none;
  GaugeModes su2 = GaugeModes::none;
  bool homogeneous_complex = false;
  bool homogeneous_axion = false;
  NetworkStart singlet_network = NetworkStart::none;
  NetworkStart complex_network = NetworkStart::none;
  double correlation_length = 0;
  double noise = 0;
};

/// Further series, taken with the averages.
struct DiagnosticSettings {
  bool covariance = false;
  bool extremes = false;
  int histogram_bins = 0;

  bool operator==(const DiagnosticSettings&) const = default;
};

/// The universe between a measurement and today: a stage of constant w, then radiation that keeps its entropy.
struct LaterHistory {
  double equation_of_state = 1.0 / 3;
  double reheating_temperature = std::numeric_limits<double>::infinity();  ///< GeV, at the end of that stage.
  double degrees_of_freedom = 106.75;
  double entropy_degrees_of_freedom = 106.75;
};

struct WaveSettings {
  int projector = 2;
  bool whole_steps = true;
  /// Absent without expansion.
  std::optional<LaterHistory> later;
};

/// The factor of the couplings that keeps the cores of defects resolved: a power of a, between two values of a.
struct Stretch {
  double first_a = 1;
  double last_a = 1;
  double exponent = 0;

  /// On the smooth branch that holds `branch_a`. At a kink, both branches give the same bits.
  double operator()(double a, double branch_a) const {
    const double held = std::clamp(branch_a, std::min(first_a, last_a), std::max(first_a, last_a));
    const auto is_at = [&](double kink) { return std::abs(a / kink - 1) < 1e-8; };
    return std::pow((is_at(first_a)     ? first_a
                     : is_at(last_a)    ? last_a
                     : held == branch_a ? a
                                        : held) /
                        first_a,
                    exponent);
  }
};

struct DefectSettings {
  Stretch stretch;
  bool energies = false;
  bool structure = false;
  bool masked_spectra = false;
};

struct Physics {
  std::shared_ptr<const ScalarModel> model;
  ModelFacts facts;
  Geometry geometry;
  Precision precision = Precision::twice;
  StartSettings start;
  SpectrumSettings spectra;
  DiagnosticSettings diagnostics;
  std::optional<WaveSettings> waves;
  DefectSettings defects;
  Expansion expansion;
  Extras extras;
  int radius = 1;  ///< Of the stencils: half their order.
  bool runge_kutta = false;

  /// Whether it is one of plain real scalars, which have the fastest kernels.
  [[nodiscard]] bool is_plain() const {
    return facts.content.only_singlets() && !facts.content.has_defects() && facts.xis.empty() &&
           facts.content.has_metric == 0 && radius == 1 && !runge_kutta;
  }

  [[nodiscard]] double beta() const { return std::pow(facts.units.f_star / facts.units.omega_star, 2); }

  [[nodiscard]] bool has_fluctuations() const {
    return start.cutoff >= geometry.k_ir && (facts.field_noise != 0 || facts.momentum_noise != 0) &&
           !(start.homogeneous_singlets && facts.content.only_singlets());
  }
  /// Whether anything gives a new run modes other than the homogeneous one.
  [[nodiscard]] bool is_inhomogeneous() const {
    return has_fluctuations() || !extras.starts.empty() || extras.noise_temperature;
  }
  /// Whether the energy stays constant in flat space, or else the Friedmann constraint holds.
  [[nodiscard]] bool has_constraint() const {
    return !facts.uses_time && (extras.frictions.empty() || extras.bath || !expansion.is_prescribed());
  }
  [[nodiscard]] bool fluctuates(int singlet) const {
    return has_fluctuations() && !start.homogeneous_singlets && !(singlet == 0 && start.homogeneous_axion);
  }

  // The homogeneous start. The fields are the singlets, then the norms of the charged ones.
  [[nodiscard]] double initial_phi(int field) const { return facts.amplitudes[field] / facts.units.f_star; }
  [[nodiscard]] double initial_pi(int field, double a) const {
    return a * a * a * facts.momenta[field] / (facts.units.f_star * facts.units.omega_star);
  }
  /// The arguments of the potential.
  [[nodiscard]] std::vector<double> initial_variables() const;
  [[nodiscard]] HomogeneousPotential initial_potential() const { return model->at(initial_variables()); }
  [[nodiscard]] double initial_metric(int field) const {
    return facts.content.has_metric == 0 ? 1 : initial_potential().metric[field];
  }
  [[nodiscard]] EnergySums homogeneous_sums(double a) const;
  /// Of each singlet, of the norm of each charged field, and then, if there are more than singlets, the vector mass.
  /// For defects, they are those of the vacuum.
  [[nodiscard]] std::vector<double> initial_masses_squared() const;

  [[nodiscard]] std::vector<double> masses_squared(const std::vector<double>& variables) const;
  /// No gauge field is heavier than this where the potential has these arguments.
  [[nodiscard]] double vector_mass_squared(const std::vector<double>& variables) const;
};

/// Of the norm of a charged field, from the derivatives of V by its square.
template <typename T>
KOKKOS_FORCEINLINE_FUNCTION T radial_mass_squared(T norm_squared, T slope, T curvature) {
  return slope + 2 * norm_squared * curvature;
}

}  // namespace templat::detail
