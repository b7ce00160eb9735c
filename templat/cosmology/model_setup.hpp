#pragma once

#include <optional>
#include <string>
#include <vector>

#include "templat/cosmology/content.hpp"
#include "templat/cosmology/units.hpp"

namespace templat {
namespace detail {

class Parameters;

/// What a model's constructor has stated.
struct ModelFacts {
  ProgramUnits units;
  Content content;
  std::vector<double> amplitudes;  ///< GeV. Of the singlets, then of the norms of the charged fields.
  std::vector<double> momenta;     ///< GeV^2
  double field_noise = 1;
  double momentum_noise = 1;
  /// Coupling times charge, for each charged field and U(1) field. Until their keys are read, 1 where they couple.
  std::vector<double> u1_couplings;
  double su2_coupling = 0;

  [[nodiscard]] double u1_coupling(int charged, int u1_field) const {
    return u1_couplings[charged * content.u1_fields + u1_field];
  }
};

}  // namespace detail

/// What a model's constructor is given. Bad values are reported for it, with all other problems of the input.
class ModelSetup {
 public:
  /// For the library's own use.
  ModelSetup(detail::Parameters& parameters, const detail::Content& content, detail::ModelFacts& facts);

  /// The value of a key, which is required unless it has a fallback.
  double parameter(const std::string& key, std::optional<double> fallback = std::nullopt);
  double positive_parameter(const std::string& key, std::optional<double> fallback = std::nullopt);

  /// The homogeneous value of a field at the start, in GeV. The norms of the complex scalars and of the doublets
  /// follow the real scalars.
  [[nodiscard]] double initial_amplitude(int field) const { return facts_.amplitudes.at(field); }

  /// Every model must call this.
  void set_units(const ProgramUnits& units);
  /// Multiplies the initial fluctuations of all fields, and of all momenta.
  void scale_fluctuations(double of_fields, double of_momenta);
  /// Every charged field couples to every U(1) field, but for those named here, which then have no charge to give.
  /// `field` counts as in `initial_amplitude`.
  void decouple_from_u1(int field, int u1_field = 0);

 private:
  detail::Parameters& parameters_;
  detail::ModelFacts& facts_;
};

}  // namespace templat
