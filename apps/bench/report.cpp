#include "bench/report.hpp"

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
  return concat("{", join(members, ", "), "}");
}

std::string Report::table() const {
  std::vector<std::string> lines;
  for (const auto& [name, value] : entries_) {
    const double* const number = std::get_if<double>(&value);
    lines.push_back(concat(std::left, std::setw(28), name, " ",
                           number == nullptr ? std::get<std::string>(value) : format_number(*number, 4)));
  }
  return join(lines, "\n");
}

}  // namespace templat::app
