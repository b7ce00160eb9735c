#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "templat/core/communicator.hpp"

namespace templat::detail {

struct NumberRow {
  int line;
  std::vector<double> values;
};

/// For each column, what a heading may call it. The first name is the one that messages use.
using ColumnNames = std::vector<std::vector<std::string>>;

/// Reads rows of `columns` numbers, separated by blanks, tabs, commas or semicolons. Comments, blank lines and
/// headings above the first row are skipped, but a heading that has `names` in another order is refused. At most
/// 16 MiB. Collective.
std::vector<NumberRow> read_number_table(const std::string& path, std::size_t columns, const Communicator& ranks,
                                         const ColumnNames& names = {});

/// Of the numbers alone, so that it does not change when the file is saved in another style.
std::uint64_t digest_of(std::span<const NumberRow> rows);

}  // namespace templat::detail
