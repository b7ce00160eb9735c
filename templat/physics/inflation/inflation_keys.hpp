#pragma once

// The keys of inflation, and which runs may use them.

#include <optional>
#include <string>
#include <vector>

#include "templat/cosmology/sector_setup.hpp"
#include "templat/physics/inflation/homogeneous.hpp"

namespace templat::detail {

/// Evenly spaced wavenumbers, as linearK and floquetK give them.
struct WavenumberRange {
  double first;
  double last;
  int count;
};

/// What the keys say that several sectors, or `templat linear`, need.
struct InflationFacts {
  double phase_per_step = 0;
  std::optional<double> efolds_before_end;
  /// The initial values as they were given, before the start was moved along their path.
  std::vector<double> amplitudes;
  std::vector<double> momenta;

  std::optional<WavenumberRange> linear_k;
  std::optional<WavenumberRange> floquet_k;
  std::vector<double> floquet_amplitudes;
  double pivot_efolds = 0;
};

/// The value of a key that gives way, or `fallback` if it is not given or the model has taken its name.
double real_or(Input& input, const std::string& key, double fallback, Sign sign = Sign::positive);
/// The same for a positive key that the run uses, and so records even if it is not given.
double recorded_real(Input& input, const std::string& key, double fallback);

/// If gravity, linear theory and their measurements cannot serve this run: what they need, and the cure. It follows the
/// name of a key in the message. Otherwise empty. The sectors of the matter must have been added.
std::string against_inflation(Matter& matter, Parameters& parameters);
/// The part of that which the model alone decides.
std::string against_inflation(ModelFacts& model);

/// The homogeneous fields at the initial values as they were given, with ln a as it is in the run. Nothing if
/// startEfoldsBeforeEnd has no end to count from.
std::optional<Homogeneous> first_background(const ScalarPhysics& physics, const InflationFacts& facts);

}  // namespace templat::detail
