#include "templat/model/text/generated_model.hpp"

#include "templat/core/errors.hpp"
#include "templat/io/parameters.hpp"
#include "templat/model/text/text_model.hpp"
#include "templat/physics/scalars/scalar_physics.hpp"

namespace templat::detail {

const TextModelRun* TextModelRun::begin(ModelSetup& setup, PotentialTable* tables) {
  ModelFacts& facts = setup.facts();
  const auto run = std::make_shared<TextModelRun>();
  facts.kept_alive.push_back(run);
  run->model_ = facts.part<TextFacts>().model;
  const TextModel& model = *run->model_;
  std::map<std::string, double>& values = run->values_;
  setup.name_fields(model.fields);
  for (const auto& [key, value, line] : model.settings) setup.set(key, value, concat(model.path, ":", line));
  for (std::size_t f = 0; f < model.fields.size(); ++f)
    values[model.fields[f] + "_0"] = setup.initial_amplitude(static_cast<int>(f));
  for (const std::string& key : model.run_keys) values[key] = setup.parameter(key, keys_for_models().at(key));

  // In the order of the file, since each may use those above it.
  std::vector<const TextModel::Statement*> statements;
  for (const TextModel::Statement& parameter : model.parameters) statements.push_back(&parameter);
  for (const auto& [name, unit] : model.units) statements.push_back(&unit);
  std::stable_sort(statements.begin(), statements.end(),
                   [](const auto* first, const auto* second) { return first->line < second->line; });
  for (const TextModel::Statement* each : statements) {
    const std::optional<double> value =
        each->formula ? std::optional(value_in(model, *each->formula, values)) : std::nullopt;
    if (value && !std::isfinite(*value) && setup.parameters().all_good() &&
        (model.units.contains(each->name) || !setup.parameters().given(each->name)))
      throw InputError(model.path, ":", each->line, ": ", each->name, " is ", *value,
                       " here. Check its formula, and the values that it uses.");
    values[each->name] = model.units.contains(each->name) ? value.value_or(0) : setup.parameter(each->name, value);
  }
  setup.set_units({values["alpha"], values["f_star"], values["omega_star"]});
  for (const int field : model.coupled_to_curvature) setup.couple_to_curvature(field);
  for (const TextModel::Statement& definition : model.definitions)
    if (definition.constant)
      facts.constants[definition.name] = value_in(model, definition.formula.value_or(Formula()), values);

  facts.part<TextFacts>().values = values;

  const Translation first = translate(model, values);
  for (std::size_t i = 0; i < model.tables.size(); ++i)
    tables[i] = setup.table(model.tables[i], std::isnan(first.table_positions[i]) ? 1 : 2);
  facts.uses_time = first.uses_time;
  facts.uses_hubble = first.uses_hubble;
  facts.uses_core_factor = first.uses_core_factor;
  facts.part<ScalarFacts>().with_parts = model.with_parts;
  return run.get();
}

void TextModelRun::fill(double* coefficients, PotentialTable* tables, const Instant& now, double core_factor) const {
  std::map<std::string, double> values = values_;
  values.insert({{"t", now.t}, {"a", now.a}, {"H", now.hubble}, {TextModel::core_factor, core_factor}});
  const Translation slots = translate(*model_, values);
  std::copy(slots.coefficients.begin(), slots.coefficients.end(), coefficients);
  for (std::size_t i = 0; i < slots.table_positions.size(); ++i) tables[i].move_to(slots.table_positions[i]);
}

}  // namespace templat::detail
