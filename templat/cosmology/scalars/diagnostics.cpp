#include "templat/cosmology/scalars/diagnostics.hpp"

#include "templat/lattice/reductions.hpp"

namespace templat::detail {
namespace {

std::string extremes_name(std::size_t field) { return concat("extremes_scalar_", field); }
std::string histogram_name(std::size_t field) { return concat("histogram_scalar_", field); }

void add_extreme(Row& row, const std::string& name, double value, const Index<3>& site, const Geometry& geometry) {
  row.quantities.push_back({name, "f_star", value});
  for (int d = 0; d < geometry.dimensions; ++d)
    row.quantities.push_back({concat(name, "_n", d + 1), "1", static_cast<double>(site[geometry.axis_of(d)])});
}

template <typename T>
void add_rows_of(std::size_t field, const Block& phi, const Physics& physics, const Decomposition& lattice,
                 std::vector<Row>& rows) {
  const ArrayReader<T, 3> reader{reinterpret_cast<const T*>(phi.data), to_index<3>(phi.strides)};
  const Extremes<3> found = extremes_of<3>(lattice, reader);
  if (physics.diagnostics.extremes) {
    Row& row = rows.emplace_back(Row{extremes_name(field)});
    add_extreme(row, "min", found.least, found.least_at, physics.geometry);
    add_extreme(row, "max", found.greatest, found.greatest_at, physics.geometry);
  }
  if (physics.diagnostics.histogram_bins == 0) return;
  Row& row = rows.emplace_back(
      Row{histogram_name(field), {{"min", "f_star", found.least}, {"max", "f_star", found.greatest}}});
  // A uniform field falls into the first bin.
  const double high = std::max(found.greatest, std::nextafter(found.least, HUGE_VAL));
  for (const std::int64_t count :
       histogram_of<3>(lattice, reader, found.least, high, physics.diagnostics.histogram_bins).counts)
    row.quantities.push_back(
        {concat("bin_", row.quantities.size() - 2), "1", static_cast<double>(count) / physics.geometry.sites()});
}

}  // namespace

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
    (physics.precision == Precision::single ? add_rows_of<float> : add_rows_of<double>)(f, phi[f], physics, lattice,
                                                                                        rows);
  return rows;
}

}  // namespace templat::detail
