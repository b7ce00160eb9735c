#include "templat/simulation/output/hdf5_output.hpp"

#include "templat/core/errors.hpp"
#include "templat/simulation/output/file_format.hpp"
#include "templat/simulation/output/text_output.hpp"

namespace templat::detail {
namespace {

std::string dataset_of(const Row& row, const Quantity& quantity) {
  return row.matrix_side == 0 ? quantity.name : "matrix";
}

void append_row(GrowingFile& file, const std::string& group, double t, const Row& row) {
  file.append(group + "t", {}, {t});
  for (const Quantity& quantity : row.quantities)
    file.append(group + dataset_of(row, quantity), row.matrix_side == 0 ? Shape() : Shape(2, row.matrix_side),
                {quantity.value});
}

void set_parameters(Hdf5File& file, const std::string& object, const KeyValues& parameters) {
  for (const auto& [key, value] : parameters)
    if (!value.empty()) file.set_attribute(object, key, value);
}

std::string series_group(const Row& row) { return concat("averages/", row.series, "/"); }
std::string spectra_group(const SpectrumSet& set) { return concat("spectra/", set.id.name, "/"); }

std::string cosmolattice_group(const SpectrumSet& set) {
  return concat(set.id.unbinned ? "unbinned" : "", "spectra_", set.id.name, "/");
}

}  // namespace

std::map<std::string, double> named_units(const Universe& universe) {
  return {{"alpha", universe.units.alpha},
          {"f_star_GeV", universe.units.f_star},
          {"omega_star_GeV", universe.units.omega_star},
          {"planck_mass_GeV", planck_mass},
          {"dx", universe.geometry.dx},
          {"kIR", universe.geometry.k_ir}};
}

void run_file::describe(GrowingFile& file, const RunSettings& settings, int ranks) {
  file.at_next_flush([settings, ranks](Hdf5File& h5) {
    stamp_format(h5, "templat run");
    h5.set_attribute("/", "model", settings.model);
    h5.set_attribute("/", "seed", settings.universe().seed);
    h5.set_attribute("/", "backend", backend_name());
    h5.set_attribute("/", "device", device_name());
    h5.set_attribute("/", "ranks", ranks);
    h5.remove("parameters");  // Those of an earlier run, which this one is appended to.
    h5.make_group("parameters");
    set_parameters(h5, "parameters", settings.resolved);
    h5.make_group("labels");
    for (const auto& [name, label] : settings.matter->outputs.labels) h5.set_attribute("labels", name, label);
    h5.make_group("units");
    const Universe& universe = settings.universe();
    std::map<std::string, double> units = named_units(universe);
    // It goes with the key N, whichever lattice the run has moved to.
    units["dx"] *= static_cast<double>(universe.geometry.side) / static_cast<double>(universe.given_side);
    for (const auto& [name, value] : units) h5.set_attribute("units", name, value);
  });
}

void run_file::describe(GrowingFile& file, const Row& row, const std::string& time_unit) {
  file.at_next_flush([row, time_unit](Hdf5File& h5) {
    h5.set_attribute(series_group(row) + "t", "unit", time_unit);
    for (const Quantity& quantity : std::span(row.quantities).first(row.matrix_side == 0 ? row.quantities.size() : 1))
      h5.set_attribute(series_group(row) + dataset_of(row, quantity), "unit", quantity.unit);
  });
}

void run_file::describe(GrowingFile& file, const SpectrumSet& set, const std::string& time_unit) {
  file.at_next_flush([set, time_unit](Hdf5File& h5) {
    const std::string group = spectra_group(set);
    std::vector<BinColumn> fixed = momentum_columns(set.bins, 2);
    while (fixed.back().values.empty()) fixed.pop_back();
    fixed.push_back({"multiplicity", "1", set.bins.multiplicity});
    for (const BinColumn& column : fixed)
      h5.write_numbers(group + column.name, {std::ssize(column.values)}, column.values);
    for (const auto& columns : {fixed, value_columns(set)})
      for (const BinColumn& column : columns) h5.set_attribute(group + column.name, "unit", column.unit);
    h5.set_attribute(group + "t", "unit", time_unit);
  });
}

void run_file::append(GrowingFile& file, double t, const Row& row) { append_row(file, series_group(row), t, row); }

void run_file::append(GrowingFile& file, double t, const SpectrumSet& set) {
  file.append(spectra_group(set) + "t", {}, {t});
  for (const BinColumn& column : value_columns(set))
    file.append(spectra_group(set) + column.name, {std::ssize(column.values)}, column.values);
}

void run_file::append(GrowingFile& file, double t, const ResultTable& table, const std::string& time_unit) {
  const std::string group = concat("tables/", table.name, "/");
  file.append(group + "t", {}, {t});
  for (const ResultTable::Column& column : table.columns)
    file.append(group + column.name, {std::ssize(column.values)}, column.values);
  file.at_next_flush([table, group, time_unit](Hdf5File& h5) {
    h5.set_attribute(group + "t", "unit", time_unit);
    for (const ResultTable::Column& column : table.columns) h5.set_attribute(group + column.name, "unit", column.unit);
  });
}

void run_file::set_status(GrowingFile& file, const std::string& status) {
  file.at_next_flush([status](Hdf5File& h5) { h5.set_attribute("/", "status", status); });
}

void cosmolattice_file::describe(GrowingFile& file, const RunSettings& settings) {
  file.at_next_flush([parameters = settings.resolved](Hdf5File& h5) {
    stamp_format(h5, "templat tables");
    h5.write_numbers("Parameters", {0}, {});
    set_parameters(h5, "Parameters", parameters);
  });
}

void cosmolattice_file::describe(GrowingFile& file, const SpectrumSet& set, int verbosity) {
  const bool centres = verbosity == 0 && !set.id.unbinned;
  file.at_next_flush([bins = set.bins, group = cosmolattice_group(set), centres](Hdf5File& h5) {
    const Shape extents{1, std::ssize(bins.multiplicity)};
    h5.write_numbers(group + "momMultiplicity", extents, bins.multiplicity);
    h5.write_numbers(group + (centres ? "momBinCentralValues" : "momBinAverage"), extents,
                     centres ? bins.k_centre : bins.k_mean);
  });
}

void cosmolattice_file::append(GrowingFile& file, double t, const Row& row) {
  append_row(file, (row.cosmolattice_group.empty() ? row.series : row.cosmolattice_group) + "/", t, row);
}

void cosmolattice_file::append(GrowingFile& file, const SpectrumSet& set) {
  for (std::size_t j = 0; j < set.spectra.size(); ++j)
    file.append(concat(cosmolattice_group(set), "spectAverage_", j), {std::ssize(set.spectra[j].value)},
                set.spectra[j].value);
}

}  // namespace templat::detail
