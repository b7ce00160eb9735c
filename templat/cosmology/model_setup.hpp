#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "templat/core/communicator.hpp"
#include "templat/cosmology/content.hpp"
#include "templat/cosmology/dynamics.hpp"
#include "templat/cosmology/potential_table.hpp"
#include "templat/cosmology/units.hpp"

namespace templat {
namespace detail {

class Parameters;
struct TextModel;
class TextModelRun;

struct AxionCoupling {
  double coupling = 0;  ///< alpha_Lambda f_star / m_p
  double linear_until = 0;

  /// Whether the gauge field has yet to act back.
  [[nodiscard]] bool is_linear(const Stage& stage) const { return stage.step_time <= linear_until + 1e-6 * stage.dt; }
};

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
  /// For each real scalar, or none at all. Until their key is read, 1 where it couples.
  std::vector<double> xis;
  AxionCoupling axion;
  double bias = 0;  ///< Of the walls' potential.
  /// Of the fields and of the parameters, for formulas.
  std::vector<std::string> names;
  std::map<std::string, double> constants;
  bool awaits_units = false;  ///< A ModelSetup was made, and `set_units` not called.
  bool uses_time = false;
  bool uses_hubble = false;
  std::string directory;     ///< Of the model's file, if it has one.
  std::string table_values;  ///< Of all its tables, as text.
  std::shared_ptr<const TextModel> text_model;
  std::vector<std::shared_ptr<void>> kept_alive;  ///< What the model points to.

  [[nodiscard]] double u1_coupling(int charged, int u1_field) const {
    return u1_couplings[charged * content.u1_fields + u1_field];
  }
};

/// For a model of defects, which starts from zero in the units of its vacuum. Returns lambda.
double read_defect_facts(Parameters& parameters, const Content& content, ModelFacts& facts);

}  // namespace detail

/// What a model's constructor is given. Bad values are reported for it, with all other problems of the input.
class ModelSetup {
 public:
  /// For the library's own use.
  ModelSetup(detail::Parameters& parameters, const detail::Content& content, detail::ModelFacts& facts,
             const Communicator& ranks);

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
  /// Adds -xi R phi^2 / 2 for this real scalar. The key `xis` lists the values in the order of the fields.
  void couple_to_curvature(int field);

  /// For formulas, in the order of `initial_amplitude`. Without this they are scalar_0, complex_0, doublet_0 and so on.
  void name_fields(const std::vector<std::string>& names);
  /// Gives any key of a run a default, but for those of the lattice, the times and the initial amplitudes.
  void set(const std::string& key, const std::string& value);
  /// From the file that `key` names. A row holds the one or two arguments and then the value; two span a full grid.
  PotentialTable table(const std::string& key, int arguments = 1);

 private:
  friend class detail::TextModelRun;

  void set(const std::string& key, const std::string& value, const std::string& origin);

  detail::Parameters& parameters_;
  detail::ModelFacts& facts_;
  const Communicator& ranks_;
};

}  // namespace templat
