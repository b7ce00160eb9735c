#pragma once

#include <string>
#include <vector>

#include "templat/core/communicator.hpp"

namespace templat::detail {

struct NumberRow {
  int line;
  std::vector<double> values;
};

/// Reads rows of `columns` numbers, separated by blanks, tabs, commas or semicolons. Comments, blank lines and
/// headings above the first row are skipped. At most 16 MiB. Collective.
std::vector<NumberRow> read_number_table(const std::string& path, std::size_t columns, const Communicator& ranks);

}  // namespace templat::detail
