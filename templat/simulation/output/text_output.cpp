#include "templat/simulation/output/text_output.hpp"

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

constexpr const char* gap = "    ";

std::vector<BinColumn> all_columns(const SpectrumSet& set, int verbosity) {
  std::vector<BinColumn> columns = momentum_columns(set.bins, verbosity);
  for (const BinColumn& column : value_columns(set)) columns.push_back(column);
  columns.push_back({"multiplicity", "1", set.bins.multiplicity});
  return columns;
}

}  // namespace

std::string header_line(const Row& row, const std::string& time_name) {
  std::string line = "#" + time_name;
  for (const Quantity& quantity : row.quantities) line += gap + quantity.name;
  return line + "\n";
}

std::string row_line(double t, const Row& row, int digits) {
  std::string line = format_number(t, digits);
  for (const Quantity& quantity : row.quantities) line += gap + format_number(quantity.value, digits);
  return line + "\n";
}

std::string listing_lines(std::optional<double> t, const std::vector<double>& values, std::int64_t width) {
  constexpr int digits = 15;
  const std::string time = t ? format_number(*t, digits) + gap : "";
  std::string lines;
  for (std::int64_t at = 0; at < std::ssize(values); ++at)
    lines.append(at % width == 0 ? time : gap)
        .append(format_number(values[at], digits))
        .append((at + 1) % width == 0 ? "\n" : "");
  return lines;
}

std::string header_line(const ResultTable& table) {
  std::vector<std::string> names;
  names.reserve(table.columns.size());
  for (const ResultTable::Column& column : table.columns) names.push_back(column.name);
  return concat("#", join(names, gap), "\n");
}

std::string table_lines(const ResultTable& table) {
  std::string lines;
  for (std::size_t row = 0; row < table.columns[0].values.size(); ++row)
    for (const ResultTable::Column& column : table.columns)
      lines.append(format_number(column.values[row], 15)).append(&column == &table.columns.back() ? "\n" : gap);
  return lines;
}

std::vector<BinColumn> momentum_columns(const Bins& bins, int verbosity) {
  const BinColumn centre{"k", "omega_star", bins.k_centre};
  const BinColumn mean{"k_mean", "omega_star", bins.k_mean};
  if (verbosity < 2) return {verbosity == 0 ? centre : mean};
  return {centre,
          mean,
          {"k_variance", "omega_star^2", bins.k_variance},
          {"k_min", "omega_star", bins.k_least},
          {"k_max", "omega_star", bins.k_greatest}};
}

std::vector<BinColumn> value_columns(const SpectrumSet& set) {
  std::vector<BinColumn> columns;
  for (const Spectrum& spectrum : set.spectra) {
    columns.push_back({spectrum.name, spectrum.unit, spectrum.value});
    if (spectrum.variance.empty()) continue;
    columns.push_back({spectrum.name + "_variance", spectrum.unit.empty() ? "" : concat("(", spectrum.unit, ")^2"),
                       spectrum.variance});
    columns.push_back({spectrum.name + "_min", spectrum.unit, spectrum.least});
    columns.push_back({spectrum.name + "_max", spectrum.unit, spectrum.greatest});
  }
  return columns;
}

std::string header_line(const SpectrumSet& set, int verbosity) {
  std::vector<std::string> entries;
  for (const BinColumn& column : all_columns(set, verbosity))
    entries.push_back(concat(entries.size() + 1, ":", column.name));
  // CosmoLattice marks only this one as a comment, and scripts written for it skip the line accordingly.
  return concat(verbosity == 1 ? "#" : "", join(entries, " "), "\n");
}

std::string spectrum_block(const SpectrumSet& set, int verbosity) {
  const std::vector<BinColumn> columns = all_columns(set, verbosity);
  std::string block;
  for (std::size_t bin = 0; bin < set.bins.multiplicity.size(); ++bin)
    for (const BinColumn& column : columns)
      block.append(format_number(column.values[bin], column.name == "k" ? 6 : 16))
          .append(&column == &columns.back() ? "\n" : " ");
  return block + "\n";
}

}  // namespace templat::detail
