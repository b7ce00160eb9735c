// The keys that name a table of a function.

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/settings.hpp"

namespace templat::detail {
namespace {

/// Its rows are in GeV. The spectrum keeps its first or last value beyond them, and is 0 where it would be negative.
void check_external_spectrum(Parameters& parameters, const std::string& key, const std::vector<NumberRow>& rows,
                             const Physics& physics) {
  const Geometry& geometry = physics.geometry;
  const double unit = physics.facts.units.omega_star;
  const double least = unit * geometry.k_ir;
  const double greatest = unit * std::min(physics.start.cutoff, std::sqrt(3.0) * std::numbers::pi / geometry.dx);
  const double first = rows.front().values[0];
  const double last = rows.back().values[0];
  const std::string ranges = concat("has k from ", first, " to ", last, " GeV, and the modes of the lattice lie from ",
                                    least, " to ", greatest, " GeV");
  if (last < least * (1 - 1e-6) || first > greatest * (1 + 1e-6))
    parameters.warn(key, ranges + ", so they all take one row. Give k in GeV, over that range.");
  else if (first > least * (1 + 1e-6) || last < greatest * (1 - 1e-6))
    parameters.warn(key, ranges + ", so some take its first or last row. Extend it over that range.");

  for (const auto& [line, values] : rows)
    if (values[1] < 0 || values[2] < 0)
      return parameters.reject(key, concat("has a negative power in its line ", line, ". Correct it, or give 0."));
  for (const std::size_t column : {1, 2}) {
    const std::vector<Knot> knots = spline_through(rows, column);
    for (std::size_t i = 1; i < knots.size(); ++i)
      if (const double k = (knots[i - 1].x + knots[i].x) / 2; knots[i].x > least && knots[i - 1].x < greatest &&
                                                              knots[i - 1].y > 0 && knots[i].y > 0 &&
                                                              spline_at(knots.data(), std::ssize(knots) - 1, k) < 0)
        return parameters.warn(key, concat("falls so steeply that its spline is negative at k = ", k,
                                           " GeV, where the modes then get no power. Give more rows."));
  }
}

}  // namespace

std::vector<NumberRow> read_sorted_table(Parameters& parameters, const std::string& key, const ColumnNames& columns,
                                         const Communicator& ranks) {
  try {
    const std::string path = std::filesystem::absolute(parameters.path(key));
    parameters.resolve(key, path);
    std::vector<NumberRow> rows = read_number_table(path, columns.size(), ranks, columns);
    for (std::size_t i = 1; i < rows.size(); ++i)
      if (rows[i].values[0] <= rows[i - 1].values[0])
        throw InputError(path, ":", rows[i].line, ": ", columns[0][0], " = ", rows[i].values[0],
                         " is not above that of the row before. Sort the rows by ", columns[0][0], ".");
    if (rows.size() < 2 && columns.size() == 2) throw InputError(path, " has one row. Give at least two.");
    parameters.record_content(key, digest_of(rows));
    return rows;
  } catch (const InputError& error) {
    parameters.reject(key, concat("cannot be used: ", error.what()));
    return {{1, {0, 1, 1}}, {2, {1, 1, 1}}};
  }
}

std::vector<Knot> spline_through(const std::vector<NumberRow>& rows, std::size_t column) {
  std::vector<double> x;
  std::vector<double> y;
  for (const NumberRow& row : rows) {
    x.push_back(row.values[0]);
    y.push_back(row.values[column]);
  }
  return spline_knots(x, y);
}

std::uint64_t digest_of_span(const std::vector<NumberRow>& rows, double first, double last) {
  auto begin = rows.begin();
  auto end = rows.end();
  while (end - begin > 2 && begin[1].values[0] <= first) ++begin;
  while (end - begin > 2 && end[-2].values[0] >= last) --end;
  return digest_of({begin, end});
}

void read_external_spectra(Parameters& parameters, Physics& physics, bool from_saved_state, const Communicator& ranks) {
  StartSettings& start = physics.start;
  start.external.resize(physics.model->scalars());
  for (std::size_t f = 0; f < start.external.size(); ++f) {
    const std::string key = concat("ext_PS", f);
    if (lower_case(parameters.path(key, "none")) == "none" || from_saved_state) continue;
    if (physics.geometry.dimensions != 3) parameters.reject(key, "needs three dimensions. Remove it.");
    if (start.singlet_network != NetworkStart::none || (f == 0 && start.homogeneous_axion))
      parameters.reject(key, "cannot be used with this start. Set ICtype_S = RandomWithMatter, or remove it.");
    if (!parameters.all_good()) continue;
    const std::vector<NumberRow> rows = read_sorted_table(parameters, key, {{"k"}, {"F"}, {"G"}}, ranks);
    parameters.path(key);  // It is recorded as it was typed.
    if (!parameters.all_good()) continue;
    if (physics.fluctuates(static_cast<int>(f)))
      check_external_spectrum(parameters, key, rows, physics);
    else
      parameters.warn_if_given(key, "has no effect with ICtype_S = Homogeneous or kCutOff below kIR.");
    const double unit = physics.facts.units.omega_star;
    ExternalSpectrum& spectrum = start.external[f].emplace();
    for (const NumberRow& row : rows) {
      spectrum.k.push_back(row.values[0] / unit);
      spectrum.field.push_back(row.values[1] * unit);
      spectrum.derivative.push_back(row.values[2] / unit);
    }
  }
}

}  // namespace templat::detail
