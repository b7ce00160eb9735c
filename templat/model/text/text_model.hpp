#pragma once

// A model in a small text file. Only the parts of its formulas that hold a field become C++, and there only as
// operators and numbered slots. All else is a coefficient that the host works out, so no text of the user's is
// compiled, and a change of a parameter or of a formula in time compiles nothing.

#include <map>
#include <memory>
#include <set>

#include "templat/cosmology/keys/formula_names.hpp"
#include "templat/cosmology/keys/keys.hpp"
#include "templat/physics/gauge/gauge_content.hpp"

namespace templat::detail {

/// The keys of a run that a text model may read, with their defaults.
const std::map<std::string, std::optional<double>>& keys_for_models();

struct TextModel {
  static constexpr std::size_t most_fields = 16;
  static constexpr std::size_t most_statements = 500;
  static constexpr std::size_t most_nodes = 20000;
  /// What a potential calls the factor of doResolutionPreserving.
  static constexpr const char* core_factor = "fat";
  /// What a drag calls the temperature of the fluid.
  static constexpr const char* temperature = "fluid_T";

  /// A name such as psi_re, for complex scalar `field`.
  struct Part {
    enum class Which { real, imaginary, phase };
    int field;
    Which which;
  };

  struct Statement {
    std::string name;
    std::optional<Formula> formula;
    int line = 0;
    bool physical = false;
    bool constant = false;
  };

  struct Setting {
    std::string key;
    std::string value;
    int line;
  };

  /// Throws an InputError with the line and column of every mistake. It may not declare a parameter among
  /// `keys_of_runs`. `run_declares_defects` says whether the parameters do.
  TextModel(const std::string& text, std::string its_path, const Keys& keys_of_runs = {},
            bool run_declares_defects = false);

  /// The names that the terms of one kind hold, directly or through definitions. All other formulas count as terms in
  /// program units.
  [[nodiscard]] std::set<std::string> names_in_terms(bool physical) const;

  /// The file without its comments and blank lines.
  [[nodiscard]] const std::string& meaning() const { return meaning_; }
  [[nodiscard]] const std::string& code() const { return code_; }

  std::string path;
  GaugeContent content;
  std::vector<std::string> fields;
  std::vector<std::string> tables;
  std::vector<Statement> parameters;
  std::vector<Statement> definitions;  ///< By `let`.
  std::map<std::string, Statement> units;
  std::vector<Statement> terms;
  std::map<std::pair<int, int>, Statement> metric;  ///< By its row and column, of which the row is not the later.
  /// By the numbers of their gauge fields.
  std::map<int, Statement> kinetic_functions;
  std::map<int, Statement> masses;
  bool has_fluid = false;
  bool is_higgsless = false;
  std::optional<Statement> radiation;
  std::map<std::string, Statement> drags;
  std::vector<int> coupled_to_curvature;
  /// The parts of its complex scalars, but for names that it has declared itself, and the scalars whose parts the
  /// potential holds.
  std::map<std::string, Part> parts;
  std::vector<int> with_parts;
  bool knows_core_factor = false;  ///< It has not declared that name.
  bool declares_defects = false;
  std::vector<Setting> settings;
  std::vector<std::string> run_keys;  ///< The keys of the run that its formulas read.

 private:
  std::string meaning_;
  std::string code_;
};

/// The part of a model's facts that is its text, if it has one.
struct TextFacts {
  std::shared_ptr<const TextModel> model;
  std::map<std::string, double> values;  ///< Of its parameters, units and initial amplitudes.
};

/// Tells the formulas of a run about a text model's definitions, and about its names that they cannot use. `names` has
/// the model's constants.
void note_names_of_text_model(const TextFacts& text, FormulaNames& names);

/// The C++ of a model's functions, and the numbers that go into its slots.
struct Translation {
  std::string code;
  std::vector<double> coefficients;
  /// For each table, its second argument.
  std::vector<double> table_positions;
  bool uses_time = false;
  bool uses_hubble = false;
  bool uses_core_factor = false;
};

/// `values` has the parameters, the units, t, a and H. The code does not depend on them.
Translation translate(const TextModel& model, const std::map<std::string, double>& values);

/// The value of a formula without fields, in which the model's definitions are known too.
double value_in(const TextModel& model, const Formula& formula, const std::map<std::string, double>& values);

}  // namespace templat::detail
