#include "templat/cosmology/model_setup.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "templat/core/errors.hpp"
#include "templat/core/hash.hpp"
#include "templat/io/formula.hpp"
#include "templat/io/number_table.hpp"
#include "templat/io/parameters.hpp"
#include "templat/io/text.hpp"

namespace templat {

namespace {

std::optional<double> fallback_for(const std::string& key, std::optional<double> given,
                                   const detail::ModelFacts& facts) {
  return given || !facts.declared_defaults.contains(key) ? given : facts.declared_defaults.at(key);
}

}  // namespace

double ModelSetup::parameter(const std::string& key, std::optional<double> fallback) {
  return facts_.constants[key] = parameters_.real(key, fallback_for(key, fallback, facts_));
}

double ModelSetup::positive_parameter(const std::string& key, std::optional<double> fallback) {
  return facts_.constants[key] = parameters_.real(key, fallback_for(key, fallback, facts_), detail::Sign::positive);
}

void ModelSetup::set_units(const ProgramUnits& units) {
  facts_.units = units;
  facts_.awaits_units = false;
  // Both scales often follow an initial amplitude. A negative one may set the unit of the fields, but time must not
  // run backwards.
  facts_.units.omega_star = std::abs(units.omega_star);
}

void ModelSetup::scale_fluctuations(double of_fields, double of_momenta) {
  facts_.field_noise = of_fields;
  facts_.momentum_noise = of_momenta;
}

void ModelSetup::set(const std::string& key, const std::string& value) { set(key, value, "the model"); }

void ModelSetup::set(const std::string& key, const std::string& value, const std::string& origin) {
  const std::vector<std::string>& read = parameters_.known_keys();
  if (std::count(read.begin(), read.end(), key) > 0)
    throw InputError(origin, ": ", key, " is read before the model can set it. Give it in the parameter file.");
  parameters_.add_default(key, value, origin);
}

PotentialTable ModelSetup::table(const std::string& key, int arguments) {
  std::vector<double> first{0, 1};
  std::vector<double> second;
  std::vector<std::vector<double>> values{{0, 0}};
  std::filesystem::path path = parameters_.path(key);
  const auto source = parameters_.source_of(key);
  if (source == detail::Source::model) path = facts_.directory / path;
  try {
    if (source) {
      // What the model names is not recorded, so that it is found beside the model after a move too.
      parameters_.resolve(key, source == detail::Source::model ? "" : std::filesystem::absolute(path));
      std::map<double, std::map<double, double>> grid;
      detail::ColumnNames columns(arguments + 1);
      columns.front() = {"the field", "phi"};
      columns.front().insert(columns.front().end(), facts_.names.begin(), facts_.names.end());
      columns.back() = {"the value", "V", "potential", key};
      const std::size_t known_before = facts_.table_values.size();
      for (const auto& [line, row] : detail::read_number_table(path, arguments + 1, ranks_, columns))
        if (!grid[arguments == 1 ? 0 : row[1]].emplace(row[0], row.back()).second)
          throw InputError(path.string(), ":", line, ": this point is there already. Remove one of them.");
      std::vector<double> points;
      std::vector<double> layers;
      std::vector<std::vector<double>> found;
      for (const auto& [at, layer] : grid) {
        std::vector<double> own;
        found.emplace_back();
        for (const auto& [x, value] : layer) {
          for (const double number : {at, x, value}) facts_.table_values += detail::format_exactly(number) + " ";
          own.push_back(x);
          found.back().push_back(value);
        }
        if (own.size() < 2 || (!points.empty() && own != points) || (arguments > 1 && grid.size() < 2))
          throw InputError(path.string(),
                           " is not a full grid. Give each pair of arguments once, and two or more values of each.");
        points = own;
        if (arguments > 1) layers.push_back(at);
      }
      parameters_.record_content(key, detail::hash_text(std::string_view(facts_.table_values).substr(known_before)));
      std::tie(first, second, values) = std::tie(points, layers, found);
    }
  } catch (const InputError& error) {
    parameters_.reject(key, detail::concat("cannot be used: ", error.what()));
  }
  const auto data = std::make_shared<detail::TableData>(first, second, values);
  facts_.has_table_of_two = facts_.has_table_of_two || arguments > 1;
  facts_.kept_alive.push_back(data);
  return PotentialTable(*data);
}

}  // namespace templat
