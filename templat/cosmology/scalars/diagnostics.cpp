#include "templat/cosmology/scalars/diagnostics.hpp"

#include "templat/lattice/reductions.hpp"

namespace templat::detail {
namespace {

std::string extremes_name(std::size_t field) { return concat("extremes_scalar_", field); }
std::string histogram_name(std::size_t field) { return concat("histogram_scalar_", field); }

void add_extreme(Row& row, const std::string& name, const std::string& unit, double value, const Index<3>& site,
                 const Geometry& geometry) {
  row.quantities.push_back({name, unit, value});
  for (int d = 0; d < geometry.dimensions; ++d)
    row.quantities.push_back({concat(name, "_n", d + 1), "1", static_cast<double>(site[geometry.axis_of(d)])});
}

}  // namespace

void add_distribution(const std::string& name, const std::string& unit, const Block& sites, bool extremes, int bins,
                      const Physics& physics, const Decomposition& lattice, std::vector<Row>& rows) {
  const auto add_as = [&]<typename T>(T /*type*/) {
    const ArrayReader<T, 3> reader{reinterpret_cast<const T*>(sites.data), to_index<3>(sites.strides)};
    const Extremes<3> found = extremes_of<3>(lattice, reader);
    if (extremes) {
      Row& row = rows.emplace_back(Row{"extremes_" + name});
      add_extreme(row, "min", unit, found.least, found.least_at, physics.geometry);
      add_extreme(row, "max", unit, found.greatest, found.greatest_at, physics.geometry);
    }
    if (bins == 0) return;
    if (!std::isfinite(found.greatest - found.least))
      throw RunError("the histogram of ", name,
                     " has values that are not finite. Check its formula. What was written is kept.");
    Row& row = rows.emplace_back(Row{"histogram_" + name, {{"min", unit, found.least}, {"max", unit, found.greatest}}});
    // A uniform field falls into the first bin.
    const double high = std::max(found.greatest, std::nextafter(found.least, HUGE_VAL));
    for (const std::int64_t count : histogram_of<3>(lattice, reader, found.least, high, bins).counts)
      row.quantities.push_back(
          {concat("bin_", row.quantities.size() - 2), "1", static_cast<double>(count) / physics.geometry.sites()});
  };
  sites.element_bytes == sizeof(float) ? add_as(0.0F) : add_as(0.0);
}

std::vector<std::string> diagnostic_names(const DiagnosticSettings& settings, int fields) {
  std::vector<std::string> names;
  if (settings.covariance) names.emplace_back("covariance");
  for (int f = 0; f < fields; ++f) {
    if (settings.extremes) names.push_back(extremes_name(f));
    if (settings.histogram_bins > 0) names.push_back(histogram_name(f));
  }
  return names;
}

std::vector<Row> diagnostic_rows(const Physics& physics, const Decomposition& lattice, const std::vector<Block>& phi,
                                 const std::vector<double>& means) {
  const DiagnosticSettings& asked = physics.diagnostics;
  std::vector<Row> rows;
  if (asked.covariance) {
    const std::vector<double> matrix = covariance(lattice, phi, means);
    Row& row = rows.emplace_back(Row{.series = "covariance", .matrix_side = std::ssize(phi)});
    for (std::size_t at = 0; at < matrix.size(); ++at)
      row.quantities.push_back({concat("cov_", at / phi.size(), "_", at % phi.size()), "f_star^2", matrix[at]});
  }
  for (std::size_t f = 0; f < phi.size() && (asked.extremes || asked.histogram_bins > 0); ++f)
    add_distribution(concat("scalar_", f), "f_star", phi[f], asked.extremes, asked.histogram_bins, physics, lattice,
                     rows);
  return rows;
}

}  // namespace templat::detail
