#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "templat/core/communicator.hpp"
#include "templat/cosmology/model_facts.hpp"
#include "templat/cosmology/potential_table.hpp"

namespace templat {
namespace detail {

class Parameters;

}  // namespace detail

/// What a model's constructor is given. Bad values are reported for it, with all other problems of the input.
/// The methods that concern a kind of field are defined in that kind's folder of templat/physics.
class ModelSetup {
 public:
  /// For the library's own use.
  ModelSetup(detail::Parameters& parameters, detail::ModelFacts& facts, const Communicator& ranks)
      : parameters_(parameters), facts_(facts), ranks_(ranks) {}

  /// The value of a key, which is required unless it has a fallback.
  double parameter(const std::string& key, std::optional<double> fallback = std::nullopt);
  double positive_parameter(const std::string& key, std::optional<double> fallback = std::nullopt);

  /// The homogeneous value of a field at the start, in GeV. The norms of the complex scalars and of the doublets
  /// follow the real scalars.
  [[nodiscard]] double initial_amplitude(int field) const;

  /// Every model must call this.
  void set_units(const ProgramUnits& units);
  /// Multiplies the initial fluctuations of all fields, and of all momenta.
  void scale_fluctuations(double of_fields, double of_momenta);
  /// Every charged field couples to every U(1) field, but for those named here, which then have no charge to give.
  /// `field` counts as in `initial_amplitude`.
  void decouple_from_u1(int field, int u1_field = 0);
  /// Adds -xi R phi^2 / 2 for this real scalar. The key `xis` lists the values in the order of the fields.
  void couple_to_curvature(int field);

  /// For formulas, in the order of `initial_amplitude`. Without this they are scalar_0, complex_0, doublet_0 and so on.
  void name_fields(const std::vector<std::string>& names);
  /// Gives any key of a run a default, but for those of the lattice, the times and the initial amplitudes.
  void set(const std::string& key, const std::string& value);
  /// From the file that `key` names. A row holds the one or two arguments and then the value; two span a full grid.
  PotentialTable table(const std::string& key, int arguments = 1);

  // These four are for the library's own use.
  void set(const std::string& key, const std::string& value, const std::string& origin);
  [[nodiscard]] detail::Parameters& parameters() const { return parameters_; }
  [[nodiscard]] detail::ModelFacts& facts() const { return facts_; }
  [[nodiscard]] const Communicator& ranks() const { return ranks_; }

 private:
  detail::Parameters& parameters_;
  detail::ModelFacts& facts_;
  const Communicator& ranks_;
};

}  // namespace templat
