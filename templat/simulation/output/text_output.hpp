#pragma once

// CosmoLattice's text formats. Each function returns whole lines.

#include "templat/cosmology/measure/results.hpp"

namespace templat::detail {

std::string header_line(const Row& row, const std::string& time_name);
std::string row_line(double t, const Row& row, int digits);

/// Rows of `width` values, each after the time.
std::string listing_lines(std::optional<double> t, const std::vector<double>& values, std::int64_t width);

std::string header_line(const SpectrumSet& set, int verbosity);
/// A row for each bin, then an empty line.
std::string spectrum_block(const SpectrumSet& set, int verbosity);

std::string header_line(const ResultTable& table);
std::string table_lines(const ResultTable& table);

/// A column of a spectrum table.
struct BinColumn {
  std::string name;
  std::string unit;
  const std::vector<double>& values;
};

/// The columns that describe the bins, and those that change with time.
std::vector<BinColumn> momentum_columns(const Bins& bins, int verbosity);
std::vector<BinColumn> value_columns(const SpectrumSet& set);

}  // namespace templat::detail
