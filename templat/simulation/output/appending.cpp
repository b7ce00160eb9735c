#include "templat/simulation/output/appending.hpp"

#include <algorithm>
#include <fstream>

#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/input/identity.hpp"

namespace templat::detail {
namespace {

template <typename... Parts>
[[noreturn]] void refuse(const RunSettings& settings, const Parts&... cause) {
  throw InputError("cannot add to the results in ", settings.output.prefix, ": ", cause...,
                   ". Choose another outputfile.");
}

/// Whether one name would stand for two observables.
bool redefines_observable(const Change& change, const KeyValues& earlier, const RunSettings& settings) {
  if (change.role != KeyRole::measurement || change.key.find('.') == std::string::npos) return false;
  if (settings.keys.find(change.key)->shapes.empty()) return !change.before.empty() && !change.now.empty();
  return !adds_measurement(change, earlier, settings.keys) &&
         !adds_measurement(change, settings.resolved, settings.keys);
}

std::size_t columns_in(const std::string& path) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);)
    if (const std::vector<std::string> words = split(line, " \t\r"); !words.empty() && parse_number(words[0]))
      return words.size();
  return 0;
}

}  // namespace

KeyValues observables_of(const RunRecord& record, const Keys& keys) {
  std::map<std::string, std::string> all(record.observables.begin(), record.observables.end());
  for (const auto& [key, value] : record.parameters)
    if (role_of(key, keys) == KeyRole::measurement && key.find('.') != std::string::npos) all[key] = value;
  return {all.begin(), all.end()};
}

void require_appendable(const RunRecord& earlier, const RunSettings& settings, bool from_saved_state) {
  if (earlier.model != settings.model) refuse(settings, "they are of another model, ", earlier.model);
  std::vector<std::string> other_physics;
  KeyValues keys = earlier.parameters;
  keys.insert(keys.end(), earlier.observables.begin(), earlier.observables.end());
  for (const Change& change : changes_since(keys, settings)) {
    if (change.role == KeyRole::model) refuse(settings, change.describe(settings), " since they were written");
    if (change.role == KeyRole::lattice || change.role == KeyRole::layout ||
        redefines_observable(change, keys, settings))
      refuse(settings, "their run had another ", change.key);
    if (change.role == KeyRole::physics || (is_of_start(change.role) && !from_saved_state && change.key != "baseSeed"))
      other_physics.push_back(change.describe(settings));
    if (change.key.starts_with("snap_") && !adds_measurement(change, keys, settings.keys) &&
        !settings.output.snapshot_labels.empty())
      warn(concat("the snapshots that are appended have another shape than those before them, since ",
                  change.describe(settings), ". Choose another outputfile to keep them apart."));
  }
  if (!same_units(earlier.units, settings.universe().units))
    refuse(settings, "they are in other units, with f_star = ", earlier.units.f_star,
           " and omega_star = ", earlier.units.omega_star, " GeV");
  if (!other_physics.empty())
    warn(concat("the rows that are appended to ", settings.output.prefix,
                " are of other physics than those before them: ", join(other_physics, "; "),
                ". Choose another outputfile to keep them apart."));
}

void require_same_columns(const std::optional<RunRecord>& earlier, const RunSettings& settings,
                          const std::vector<Row>& rows) {
  for (const Row& row : rows) {
    std::vector<std::string> names{"t"};
    for (const Quantity& quantity : row.quantities) names.push_back(quantity.name);
    std::sort(names.begin(), names.end());
    if (earlier && earlier->columns.contains(row.series)) {
      if (row.matrix_side == 0 && earlier->columns.at(row.series) != names)
        refuse(settings, "their series ", row.series, " has the columns ",
               quote(join(earlier->columns.at(row.series), " ")), ", and this run's has ", quote(join(names, " ")));
    } else if (const std::string name = series_file(row.series, false); !settings.output.hdf5_averages) {
      if (const std::size_t found = columns_in(settings.output.prefix + name); found != 0 && found != names.size())
        refuse(settings, name, " has ", found, " columns, and this run writes ", names.size());
    }
  }
}

}  // namespace templat::detail
