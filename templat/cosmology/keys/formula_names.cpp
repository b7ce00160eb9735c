#include "templat/cosmology/keys/formula_names.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

using Names = std::vector<std::string>;

/// For a formula that may hold the constants and `names`: the other names that have a meaning, with the reason.
std::map<std::string, std::string> refused_names(const FormulaNames& known, const Names& names) {
  const auto is_allowed = [&](const std::string& name) { return std::count(names.begin(), names.end(), name) > 0; };
  Names elsewhere = known.special;
  for (const auto& [name, variable] : known.variables) elsewhere.push_back(name);
  const Names shown(names.begin(), names.begin() + std::min<std::ptrdiff_t>(std::ssize(names), 8));
  const std::string reason = concat("has no value in this key, whose formula may hold only the model's constants and ",
                                    join(shown, ", "), shown == names ? "" : " and the like", ". Write it in those");
  std::map<std::string, std::string> refused;
  for (const std::string& name : elsewhere)
    if (!is_allowed(name) && !known.constants.contains(name)) refused[name] = reason;
  for (const std::string& name : known.ambiguous)
    if (is_allowed(name) || name == "L")
      refused[name] = "is a name of the model, and has a meaning of its own in this key too. Rename it in the model";
  return refused;
}

void reject_formula(Parameters& parameters, const std::string& key, std::size_t column, const FormulaError& error) {
  parameters.reject(key, concat("cannot be read at its character ", column + 1, ": ", error.what(), "."));
}

/// Checks the formula of one key, and writes out the definitions in it.
class KeyFormula {
 public:
  KeyFormula(const FormulaNames& names, const Names& allowed, bool over_lattice)
      : names_(names),
        allowed_(allowed),
        over_lattice_(over_lattice),
        known_(allowed),
        refused_(refused_names(names, allowed)) {
    for (const auto& [name, value] : names.constants) known_.push_back(name);
    for (const auto& [name, definition] : names.definitions) known_.push_back(name);
  }

  Formula read(const std::string& text) {
    Formula formula = parse(text);
    write_out(formula, false);
    if (pending_values(formula) > Formula::most_pending) throw too_large();
    return formula;
  }

 private:
  static constexpr int most_nodes = 20000;
  static constexpr int deepest_tree = 8 * Formula::deepest;

  static FormulaError too_large() {
    return {0, "with its definitions written out, the formula is past the limit of its size. Simplify it"};
  }

  [[nodiscard]] Formula parse(const std::string& text) const {
    Names functions = lattice_functions();
    functions.insert(functions.end(), names_.tables.begin(), names_.tables.end());
    return parse_formula(text, functions);
  }

  void write_out(Formula& formula, bool in_definition) {
    if (++nodes_ > most_nodes || ++depth_ > deepest_tree) throw too_large();
    if (formula.kind == Formula::Kind::special_call) check_call(formula);
    if (formula.kind != Formula::Kind::name)
      for (Formula& operand : formula.operands) write_out(operand, in_definition);
    else if (is_definition(formula.text, in_definition))
      write_out_definition(formula, in_definition);
    else if (in_definition && names_.variables.contains(formula.text) &&
             std::count(allowed_.begin(), allowed_.end(), formula.text) == 0)
      throw FormulaError(0, concat(formula.text, " is a field, which has no single value. Use it in an observable"));
    else
      require_known_names(formula, known_, refused_);
    --depth_;
  }

  /// In the key's own text, a name that the key has for itself comes first.
  [[nodiscard]] bool is_definition(const std::string& name, bool in_definition) const {
    return names_.definitions.contains(name) &&
           (in_definition || (name != "L" && std::count(allowed_.begin(), allowed_.end(), name) == 0));
  }

  void write_out_definition(Formula& name, bool in_definition) {
    const VaryingDefinition& definition = names_.definitions.at(name.text);
    Formula written = definition.formula;
    try {
      if (!definition.refusal.empty()) throw FormulaError(0, concat(name.text, " ", definition.refusal));
      write_out(written, true);
    } catch (const FormulaError& error) {
      if (in_definition) throw;
      throw FormulaError(name.column, concat("the `let` ", name.text, " cannot be used here: ", error.what()));
    }
    name = std::move(written);
  }

  void check_call(const Formula& call) const {
    const auto fail = [&](const std::string& cause_and_cure) {
      throw FormulaError(call.column, call.text + cause_and_cure);
    };
    if (std::count(names_.tables.begin(), names_.tables.end(), call.text) > 0)
      fail(" is a table of the model, which only its potential can use. Write the function as a formula");
    if (!over_lattice_)
      fail("(...) is known only in observables. A condition can use the NAME of an observable mean.NAME");
    if (call.operands.size() != 1) fail(" takes one argument. Write decimals with a point");
    if (call.text == "mean") return;
    if (const std::size_t axis = call.text.find('_');
        axis != std::string::npos && std::count(allowed_.begin(), allowed_.end(), call.text.substr(axis + 1)) == 0)
      fail(" is along an axis that this lattice lacks. Remove it, or raise `dimensions`");
    const Formula& of = call.operands[0];
    if (of.kind == Formula::Kind::name && names_.variables.contains(of.text) && names_.variables.at(of.text).is_norm)
      fail(concat(" of a charged field would depend on the gauge. Write ", call.text, "(|", of.text,
                  "|) for that of its norm, or ", of.text, "_gradient for its covariant gradient energy"));
    if (of.kind == Formula::Kind::name && names_.variables.contains(of.text) && names_.variables.at(of.text).is_angle)
      fail(" of an angle would jump where the angle wraps around. Write it with the derivatives of the two parts");
  }

  const FormulaNames& names_;
  const Names& allowed_;
  bool over_lattice_;
  Names known_;
  std::map<std::string, std::string> refused_;
  int nodes_ = 0;
  int depth_ = 0;
};

}  // namespace

const Names& lattice_functions() {
  static const Names names{"mean", "laplacian", "gradient", "gradient_x", "gradient_y", "gradient_z"};
  return names;
}

Formula FormulaNames::read(Parameters& parameters, const std::string& key, const Names& allowed,
                           bool over_lattice) const {
  try {
    return KeyFormula(*this, allowed, over_lattice).read(parameters.text(key));
  } catch (const FormulaError& error) {
    reject_formula(parameters, key, error.column, error);
    return {};
  }
}

std::vector<Formula> FormulaNames::read_list(Parameters& parameters, const std::string& key, const Names& allowed,
                                             bool over_lattice) const {
  const std::string text = parameters.text(key);
  std::vector<Formula> formulas;
  std::size_t first_column = 0;
  try {
    for (const auto& [begin, end] : items_of_list(text)) {
      first_column = begin;
      formulas.push_back(KeyFormula(*this, allowed, over_lattice).read(text.substr(begin, end - begin)));
    }
  } catch (const FormulaError& error) {
    reject_formula(parameters, key, first_column + error.column, error);
    formulas.emplace_back();
  }
  return formulas;
}

Names FormulaNames::at_sites(const Geometry& geometry) const {
  Names names = coordinate_names(geometry);
  names.insert(names.end(), {"t", "a", "H"});
  for (const auto& [name, variable] : variables) names.push_back(name);
  return names;
}

bool FormulaNames::is_taken(const std::string& name) const {
  return constants.contains(name) || variables.contains(name) || definitions.contains(name);
}

void FormulaNames::offer(const std::string& name, SiteVariable variable) {
  variable.gives_way = true;
  if (!is_taken(name)) variables[name] = std::move(variable);
}

double FormulaNames::value_of(const Formula& formula, const Numbers& more) const {
  return evaluate(formula, [&](const Formula& name) -> std::optional<double> {
    for (const Numbers* numbers : {&more, &constants})
      if (const auto found = numbers->find(name.text); found != numbers->end()) return found->second;
    return std::nullopt;
  });
}

void FormulaNames::add_with_slopes(const std::string& name, const SiteVariable& variable, const Geometry& geometry) {
  variables[name] = variable;
  for (int d = 0; d < geometry.dimensions; ++d) {
    SiteVariable& slope = variables[concat(name, "_", coordinate_names(geometry)[d])] = variable;
    slope.slope_axis = geometry.axis_of(d);
    slope.is_value = false;
  }
}

Names coordinate_names(const Geometry& geometry) {
  Names names{"x", "y", "z"};
  names.resize(geometry.dimensions);
  return names;
}

}  // namespace templat::detail
