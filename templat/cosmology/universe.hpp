#pragma once

// What all sectors of a run share: its units, box, times and expansion. Everything is in program units.

#include <cmath>
#include <limits>
#include <string>

#include "templat/cosmology/background/expansion.hpp"
#include "templat/cosmology/keys/formula_names.hpp"
#include "templat/lattice/centred_weights.hpp"
#include "templat/numerics/scheme.hpp"

namespace templat::detail {

enum class Precision { single, twice };

inline int bytes_of(Precision precision) { return precision == Precision::single ? sizeof(float) : sizeof(double); }

inline double epsilon_of(Precision precision) {
  return precision == Precision::single ? std::numeric_limits<float>::epsilon()
                                        : std::numeric_limits<double>::epsilon();
}

/// Calls `work` with a float or a double, whose type is all that matters.
template <typename Work>
decltype(auto) in_precision(Precision precision, const Work& work) {
  return precision == Precision::single ? work(0.0F) : work(0.0);
}

struct SpectrumSettings {
  int type = 1;     ///< 1: the true mode count; 2: the continuum's; 0: the raw power, unbinned only.
  int version = 1;  ///< The radius of a bin is 1: its centre; 2: its mean; 3: each mode's own.
  double bin_width = 1;
  bool with_spread = false;
  bool unbinned = false;
};

/// What the sectors have said about a run as a whole, so that it is judged by the right standards.
struct Character {
  bool has_vacuum = false;        ///< It starts with vacuum fluctuations.
  bool has_shaped_start = false;  ///< Its start is more than homogeneous values and their fluctuations.
  bool is_stirred = false;        ///< Noise feeds every mode.
  bool has_unseen_modes = false;  ///< It may be inhomogeneous although no sum of gradients shows that.
  bool is_thermal = false;        ///< It fills the lattice as the vacuum does, but with real energy.
  bool has_all_scales = false;    ///< Power at the ends of its spectra is no fault.
  bool is_predictable = true;     ///< Linear theory around the homogeneous fields tells which modes will grow.
  bool depends_on_time = false;   ///< Its equations hold the time, other than through the expansion.
  bool has_moving_table = false;  ///< That time changes a table, of which a pass cannot keep a copy.
  bool is_regridded = false;      ///< It moves to another lattice at some time.
  bool has_constraint = true;     ///< The Friedmann equation holds, or in flat space the energy stays constant.
  bool has_gravity = false;       ///< The fields feel the perturbations of spacetime that they cause.
  bool has_inflated = false;      ///< It is, or goes on from, a run of inflation, whose long modes freeze.
  /// What makes the equations of the scalars more than plain: each as a key, or else as words for what the model has.
  std::vector<std::pair<std::string, std::string>> complications;

  /// Whether a new run has modes other than the homogeneous one.
  [[nodiscard]] bool is_inhomogeneous() const { return has_vacuum || has_shaped_start || is_stirred; }
};

struct Universe {
  ProgramUnits units;
  Geometry geometry;
  double t0 = 0;
  double dt = 0;
  double t_max = 0;
  double a0 = 1;
  std::string seed;

  /// False if space is flat, with a = 1 at all times.
  [[nodiscard]] bool expands() const { return expansion.kind != Expansion::Kind::none; }

  // The rest is for the library's own use.
  /// The keys N and dt. Regridding changes the geometry and the step, and not these.
  std::int64_t given_side = 0;
  double given_dt = 0;
  Precision precision = Precision::twice;
  Scheme scheme;
  Expansion expansion;
  double cutoff = std::numeric_limits<double>::infinity();  ///< No initial fluctuations lie above this k.
  /// The factors of the initial fluctuations of all fields, and of all momenta.
  double field_noise = 1;
  double momentum_noise = 1;
  double random_sign = 1;                                        ///< Of all Gaussian numbers of the start.
  double gravity_off = std::numeric_limits<double>::infinity();  ///< The key tGravityOff.
  bool fixes_amplitudes = false;  ///< The vacuum modes of scalars have random phases only.
  SpectrumSettings spectra;
  FormulaNames names;
  Character character;

  [[nodiscard]] double beta() const { return std::pow(units.f_star / units.omega_star, 2); }
  /// A stored momentum is a to this power times its field's derivative by cosmic time. In e-folds a^3 would overflow.
  [[nodiscard]] double momentum_power() const { return expansion.counts_efolds ? 0 : 3; }
  /// In the step from that time.
  [[nodiscard]] bool has_gravity_at(double t) const { return character.has_gravity && t < gravity_off - 1e-9 * dt; }
  [[nodiscard]] bool uses_runge_kutta() const { return scheme.family == Scheme::Family::runge_kutta; }
  [[nodiscard]] bool allows_fluctuations() const {
    return cutoff >= geometry.k_ir && (field_noise != 0 || momentum_noise != 0);
  }
  /// The largest eigenvalue of minus the Laplacian.
  [[nodiscard]] double largest_k_squared() const {
    return centred_weights(geometry.radius).largest_eigenvalue() * geometry.dimensions / std::pow(geometry.dx, 2);
  }
};

}  // namespace templat::detail
