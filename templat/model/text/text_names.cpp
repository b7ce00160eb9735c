// What the names of a text model mean in the formulas of a run's keys.

#include <algorithm>
#include <numbers>
#include <set>

#include "templat/model/text/text_model.hpp"

namespace templat::detail {
namespace {

bool has_unit_of_field(const TextModel& model, const std::string& name) {
  return std::count(model.fields.begin(), model.fields.end(), name) > 0 ||
         (model.parts.contains(name) && model.parts.at(name).which != TextModel::Part::Which::phase);
}

/// Puts numbers in place of the model's constants, and multiplies its fields by `field_unit`.
void bind_names(Formula& formula, const TextModel& model, const FormulaNames::Numbers& constants, double field_unit) {
  using Kind = Formula::Kind;
  for (Formula& operand : formula.operands) bind_names(operand, model, constants, field_unit);
  if (formula.kind != Kind::name) return;
  if (has_unit_of_field(model, formula.text)) {
    if (field_unit != 1) formula = {Kind::product, 0, 0, "**", {formula, {Kind::number, 0, field_unit}}};
  } else if (constants.contains(formula.text)) {
    formula = {Kind::number, 0, constants.at(formula.text)};
  }
}

void note_definitions(const TextFacts& text, FormulaNames& names) {
  const TextModel& model = *text.model;
  FormulaNames::Numbers constants = text.values;
  constants.insert({{"m_p", planck_mass}, {"pi", std::numbers::pi}});
  const std::set<std::string> in_gev = model.names_in_terms(true);
  const std::set<std::string> in_program_units = model.names_in_terms(false);
  const double f_star = constants.at("f_star");
  for (const TextModel::Statement& each : model.definitions) {
    if (each.constant) {
      constants[each.name] = names.constants.at(each.name);
      continue;
    }
    VaryingDefinition& definition = names.definitions[each.name] = {each.formula.value_or(Formula())};
    bool holds_field = false;
    for_each_part(definition.formula, [&](const Formula& part) {
      holds_field = holds_field || (part.kind == Formula::Kind::name && has_unit_of_field(model, part.text));
    });
    if (holds_field && f_star != 1 && in_gev.contains(each.name) && in_program_units.contains(each.name))
      definition.refusal =
          "has its fields in GeV in one term of the model, and in units of f_star in another. Give each a `let` of its "
          "own";
    bind_names(definition.formula, model, constants, in_gev.contains(each.name) ? f_star : 1);
  }
}

}  // namespace

void note_names_of_text_model(const TextFacts& text, FormulaNames& names) {
  const TextModel& model = *text.model;
  names.tables = model.tables;
  note_definitions(text, names);
  std::vector<std::string> own = model.fields;
  for (const auto* statements : {&model.parameters, &model.definitions})
    for (const TextModel::Statement& each : *statements) own.push_back(each.name);
  for (const char* name : {"x", "y", "z", "k", "L", "V", "rho", "rho_bath"})
    if (std::count(own.begin(), own.end(), name) > 0) names.ambiguous.emplace_back(name);
}

}  // namespace templat::detail
