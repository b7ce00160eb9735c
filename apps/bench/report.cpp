#include "bench/report.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "templat/core/errors.hpp"
#include "templat/core/machine.hpp"
#include "templat/io/text.hpp"

namespace templat::app {

using namespace detail;

Report::Report(const std::string& name, const Communicator& ranks) {
  add("case", name);
  add("backend", backend_name());
  add("device", device_name());
  add("ranks", ranks.size());
  add("threads", host_threads());
}

std::string Report::json() const {
  std::vector<std::string> members;
  for (const auto& [name, value] : entries_) {
    const double* const number = std::get_if<double>(&value);
    members.push_back(concat(std::quoted(name), ": ",
                             number == nullptr        ? concat(std::quoted(std::get<std::string>(value)))
                             : std::isfinite(*number) ? format_exactly(*number)
                                                      : "null"));
  }
  std::vector<std::string> rows(rows_.size());
  std::transform(rows_.begin(), rows_.end(), rows.begin(), [](const Report& row) { return row.json(); });
  if (!rows.empty()) members.push_back(concat("\"rows\": [", join(rows, ", "), "]"));
  return concat("{", join(members, ", "), "}");
}

std::string Report::Entry::shown() const {
  const double* const number = std::get_if<double>(&value);
  if (number == nullptr) return std::get<std::string>(value);
  return format_number(*number, *number == std::floor(*number) && *number < 1e10 ? 10 : 4);
}

std::string aligned(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::string> lines(rows.size());
  for (std::size_t column = 0; column < rows.at(0).size(); ++column) {
    std::size_t width = 0;
    for (const std::string& line : lines) width = std::max(width, line.size() + (column > 0 ? 2 : 0));
    for (std::size_t row = 0; row < rows.size(); ++row)
      lines[row].append(width - lines[row].size(), ' ').append(rows[row].at(column));
  }
  return join(lines, "\n");
}

std::string Report::table() const {
  std::vector<std::vector<std::string>> cells;
  for (const Entry& entry : entries_) cells.push_back({entry.name, entry.shown()});
  if (rows_.empty()) return aligned(cells);
  std::vector<std::vector<std::string>> below(1);
  for (const Entry& entry : rows_[0].entries_) below[0].push_back(entry.name);
  for (const Report& row : rows_) {
    below.emplace_back();
    for (const Entry& entry : row.entries_) below.back().push_back(entry.shown());
  }
  return concat(aligned(cells), "\n\n", aligned(below));
}

}  // namespace templat::app
