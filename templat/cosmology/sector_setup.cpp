#include "templat/cosmology/sector_setup.hpp"

#include <algorithm>
#include <filesystem>

#include "templat/core/errors.hpp"
#include "templat/cosmology/measure/standard_outputs.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

void require_plain_scalars(const std::string& what, SectorSetup& setup) {
  const std::string cure = concat("cannot be combined with ", what, ". Remove one of the two.");
  const std::string file = setup.input.parameters().resolved("modelFile");
  for (const auto& [key, words] : setup.universe.character.complications) {
    if (key.empty()) throw InputError(file.empty() ? "the model" : file, " has ", words, ", which ", cure);
    setup.input.reject(key, cure);
  }
}

void require_needs(const Sector& sector, SectorSetup& setup) {
  const Needs needs = sector.needs();
  Universe& universe = setup.universe;
  if (!needs.plain_scalars.empty()) require_plain_scalars(needs.plain_scalars, setup);
  if (!needs.runge_kutta.empty() && (!universe.uses_runge_kutta() || universe.scheme.order < needs.runge_kutta_order))
    setup.input.reject("evolver", concat("must be ", needs.runge_kutta_order > 2 ? "" : "RK2, ",
                                         needs.runge_kutta_order > 3 ? "" : "RK3_3, RK3_4 or ", "RK4_5, because ",
                                         needs.runge_kutta, "."));
  if (needs.three_dimensions && universe.geometry.dimensions != 3)
    setup.input.reject("dimensions", "must be 3 for this model, which has fields that need all three.");
  if (!needs.follows_stencil_order && universe.geometry.radius > 1)
    setup.input.reject("laplacianOrder", "must be 2 for this model, whose equations have no wider stencil.");
  if (!needs.conserves_energy) universe.character.has_constraint = false;
}

}  // namespace

std::vector<SectorKind>& sector_kinds() {
  static std::vector<SectorKind> kinds;
  return kinds;
}

std::string snapshot_file_stem(const std::string& label) {
  for (const SectorKind& kind : sector_kinds())
    for (const SnapshotKind& snapshot : kind.snapshots)
      if (snapshot.label == label) return snapshot.file;
  return label == total_energy_label ? "total_energy_snapshot" : "snapshot_" + label;
}

void SectorSetup::add_series(const std::string& name) {
  const std::vector<std::string> taken = matter.series();
  if (!is_name(name) || std::count(taken.begin(), taken.end(), name) > 0 || name == "spectra_times")
    throw InputError("a sector declares the series ", quote(name), ". Give it a new name, of letters, digits and _.");
  outputs.series.push_back(name);
}

void SectorSetup::add_spectra(const std::string& name) {
  const std::vector<SpectrumName> taken = matter.spectrum_names();
  if (!is_name(name) || std::any_of(taken.begin(), taken.end(), [&](const auto& each) { return each.name == name; }))
    throw InputError("a sector declares the spectra ", quote(name),
                     ". Give them a new name, of letters, digits and _.");
  outputs.spectra.push_back(name);
}

void SectorSetup::add_quantity(const std::string& name) {
  state.require_free_name(name);
  if (snapshot_file_stem(name) != "snapshot_" + name)
    throw InputError("a sector declares the quantity ", name,
                     ", which is the label of a snapshot. Choose another name.");
  universe.names.variables[name] = {name, name};
  outputs.quantities[name] = state.declaring_sector;
  outputs.snapshots.push_back(name);
}

void SectorSetup::add_written_list(const std::string& name, const std::vector<std::string>& columns) {
  if (!std::all_of(columns.begin(), columns.end(), is_name))
    throw InputError("a sector declares the list ", quote(name), ". Name its columns with letters, digits and _ only.");
  state.add_list(name);
  outputs.written_lists[name] = columns;
}

std::vector<NumberRow> SectorSetup::read_table(const std::string& key, const std::vector<std::string>& columns) {
  ColumnNames names;
  for (const std::string& column : columns) names.push_back({column});
  const std::string path = std::filesystem::absolute(input.path(key));
  input.parameters().resolve(key, path);
  outputs.files_read.push_back(path);
  try {
    std::vector<NumberRow> rows = read_number_table(path, columns.size(), ranks, names);
    input.parameters().record_content(key, digest_of(rows));
    return rows;
  } catch (const InputError& error) {
    input.reject(key, concat("cannot be used: ", error.what()));
    return {};
  }
}

std::optional<ModelFunction> SectorSetup::model_function(const std::string& name) const {
  const auto found = model.functions.find(name);
  return found == model.functions.end() ? std::nullopt : std::optional(found->second);
}

void ModelDefaults::set(const std::string& key, const std::string& value) {
  if (!parameters_.keys_set_by_model().contains(key)) parameters_.add_default(key, value, "the model");
}

void SectorSetup::set_label(const std::string& name, const std::string& label, const std::string& unit) {
  const State::Place* const place = state.find(name);
  const bool is_variable = place != nullptr && place->has_outputs;
  const bool is_energy =
      std::any_of(state.sums.begin(), state.sums.end(), [&](const SumTerm& term) { return term.name == name; });
  const std::size_t slash = name.find('/');
  const bool is_column =
      slash != std::string::npos && std::count(outputs.series.begin(), outputs.series.end(), name.substr(0, slash)) > 0;
  if (!is_variable && !is_energy && !is_column)
    throw InputError("a sector sets the label of ", quote(name),
                     ". Name a variable, an energy or a SERIES/COLUMN that it has declared before.");
  if (!is_variable && !unit.empty())
    throw InputError(
        "a sector sets the unit of ", quote(name),
        ", which is no variable. Leave it out: an energy has its unit, and a column takes that of its row.");
  outputs.labels[is_variable || is_column ? name : "energies/" + name] = label;
  if (!unit.empty()) outputs.units[name] = unit;
}

void SectorSetup::add_output(std::vector<std::string>& names, const std::string& name, const std::string& key) {
  if (std::count(names.begin(), names.end(), name) > 0)
    input.reject(key, concat("would write the output ", name, ", which the run has already. Rename one of the two."));
  names.push_back(name);
}

void SectorSetup::add_spectrum(const std::string& name, const std::string& key) {
  std::vector<std::string> others = outputs.spectra;
  add_output(others, name, key);
  add_output(outputs.binned_spectra, name, key);
}

bool SectorSetup::continues(const std::vector<std::string>& keys) const {
  return saved != nullptr && std::all_of(keys.begin(), keys.end(), [&](const std::string& key) {
           return input.parameters().resolved(key) == saved->parameter(key);
         });
}

std::vector<std::string> SectorSetup::read_snapshot_labels(const std::string& key) {
  Parameters& parameters = input.parameters();
  std::vector<std::string> of_other_fields;
  for (const SectorKind& kind : sector_kinds())
    for (const SnapshotKind& snapshot : kind.snapshots) of_other_fields.push_back(snapshot.label);
  std::vector<std::string> known = outputs.snapshots;
  known.emplace_back(total_energy_label);
  const auto among = [](const std::vector<std::string>& labels, const std::string& label) {
    return std::count(labels.begin(), labels.end(), label) > 0;
  };
  std::vector<std::string> labels;
  for (const std::string& label : parameters.words(key)) {
    if (among(labels, label) || lower_case(label) == "none") continue;
    if (among(known, label))
      labels.push_back(label);
    else if (among(of_other_fields, label))
      parameters.warn_if_given(key, concat("lists ", label, ", but this model has no such field."));
    else if (parameters.tolerates_unknown())
      parameters.warn_if_given(key, concat("lists the unknown ", quote(label), ", which is ignored."));
    else if (parameters.source_of(key) != Source::saved)  // CosmoLattice pads its saved list.
      parameters.reject(key, concat("lists the unknown ", quote(label), ". The nearest is ", nearest_word(label, known),
                                    "; the labels are ", join(known, ", "), "."));
  }
  parameters.resolve(key, join(labels, " "));
  return labels;
}

void add_sectors(std::vector<SectorKind> kinds, SectorSetup& setup) {
  std::stable_sort(kinds.begin(), kinds.end(),
                   [](const SectorKind& one, const SectorKind& other) { return one.place < other.place; });
  setup.universe.names.variables["rho"] = {total_energy_label, "E_Total"};
  for (const SectorKind& kind : kinds) {
    const std::size_t known_places = setup.state.places.size();

    kind.add_sectors(setup);
    add_standard_outputs(setup, known_places);
  }
  for (const auto& sector : setup.matter.sectors) require_needs(*sector, setup);

  for (const State::Place& place : setup.state.places) {
    if (!place.takes_rates()) continue;
    setup.universe.character.has_shaped_start = setup.universe.character.has_unseen_modes = true;
    setup.universe.character.is_predictable = false;
    if (place.group->field_names.empty() && !setup.universe.uses_runge_kutta())
      setup.input.reject("evolver", concat("must be RK2, RK3_3, RK3_4 or RK4_5, because ", place.name,
                                           " has an equation of first order."));
    if (setup.matter.diffusion)
      setup.input.reject("doDiffusion",
                         concat("cannot move ", place.name, ", whose rate a sector gives. Set it to false."));
    for (ArrayGroup& group : setup.state.groups) group.wants_spare = false;
  }
}

}  // namespace templat::detail
