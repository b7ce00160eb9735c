#include "templat/cosmology/keys/tables.hpp"

#include <filesystem>

#include "templat/core/errors.hpp"

namespace templat::detail {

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

}  // namespace templat::detail
