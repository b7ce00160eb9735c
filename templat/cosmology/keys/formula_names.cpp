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
                                    join(shown, ", "), shown == names ? "" : ", ...", ". Write it in those");
  std::map<std::string, std::string> refused;
  for (const std::string& name : elsewhere)
    if (!is_allowed(name) && !known.constants.contains(name)) refused[name] = reason;
  for (const std::string& name : known.varying_definitions)
    if (!is_allowed(name))
      refused[name] = "is a `let` that changes during the run, which a key cannot use. Write it out";
  for (const std::string& name : known.ambiguous)
    if (is_allowed(name) || name == "L")
      refused[name] = "is a name of the model, and has a meaning of its own in this key too. Rename it in the model";
  return refused;
}

}  // namespace

Formula FormulaNames::read(Parameters& parameters, const std::string& key, const Names& allowed) const {
  try {
    Formula formula = parse_formula(parameters.text(key));
    Names known = allowed;
    for (const auto& [name, value] : constants) known.push_back(name);
    require_known_names(formula, known, refused_names(*this, allowed));
    return formula;
  } catch (const FormulaError& error) {
    parameters.reject(key, concat("cannot be read at its character ", error.column + 1, ": ", error.what(), "."));
    return {};
  }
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
  for (int d = 0; d < geometry.dimensions; ++d)
    variables[concat(name, "_", coordinate_names(geometry)[d])] = {variable.label, variable.group, geometry.axis_of(d)};
}

Names coordinate_names(const Geometry& geometry) {
  Names names{"x", "y", "z"};
  names.resize(geometry.dimensions);
  return names;
}

}  // namespace templat::detail
