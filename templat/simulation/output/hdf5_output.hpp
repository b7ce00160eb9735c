#pragma once

// The layouts of run.h5 and of CosmoLattice's HDF5 outputs. The `describe` functions write what does not change.

#include "templat/cosmology/measure/results.hpp"
#include "templat/io/growing_file.hpp"
#include "templat/simulation/input/settings.hpp"

namespace templat::detail {

/// The scales of a run, under the names that Python gives them too.
std::map<std::string, double> named_units(const Universe& universe);

namespace run_file {

void describe(GrowingFile& file, const RunSettings& settings, int ranks);
void describe(GrowingFile& file, const Row& row, const std::string& time_unit);
void describe(GrowingFile& file, const SpectrumSet& set, const std::string& time_unit);
void append(GrowingFile& file, double t, const Row& row);
void append(GrowingFile& file, double t, const SpectrumSet& set);
/// With its description.
void append(GrowingFile& file, double t, const ResultTable& table, const std::string& time_unit);
void set_status(GrowingFile& file, const std::string& status);

}  // namespace run_file

namespace cosmolattice_file {

void describe(GrowingFile& file, const RunSettings& settings);
void describe(GrowingFile& file, const SpectrumSet& set, int verbosity);
void append(GrowingFile& file, double t, const Row& row);
void append(GrowingFile& file, const SpectrumSet& set);

}  // namespace cosmolattice_file

}  // namespace templat::detail
