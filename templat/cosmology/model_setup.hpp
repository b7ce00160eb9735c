#pragma once

#include <optional>
#include <string>
#include <vector>

#include "templat/cosmology/units.hpp"

namespace templat {
namespace detail {

class Parameters;

/// What a model's constructor has stated.
struct ModelFacts {
  ProgramUnits units;
  std::vector<double> amplitudes;  ///< GeV
  std::vector<double> momenta;     ///< GeV^2
  double field_noise = 1;
  double momentum_noise = 1;
};

}  // namespace detail

/// What a model's constructor is given. Bad values are reported for it, with all other problems of the input.
class ModelSetup {
 public:
  /// For the library's own use.
  ModelSetup(detail::Parameters& parameters, int scalars, detail::ModelFacts& facts);

  /// The value of a key, which is required unless it has a fallback.
  double parameter(const std::string& key, std::optional<double> fallback = std::nullopt);
  double positive_parameter(const std::string& key, std::optional<double> fallback = std::nullopt);

  /// The homogeneous value of a field at the start, in GeV.
  [[nodiscard]] double initial_amplitude(int field) const { return facts_.amplitudes.at(field); }

  /// Every model must call this.
  void set_units(const ProgramUnits& units);
  /// Multiplies the initial fluctuations of all fields, and of all momenta.
  void scale_fluctuations(double of_fields, double of_momenta);

 private:
  detail::Parameters& parameters_;
  detail::ModelFacts& facts_;
};

}  // namespace templat
