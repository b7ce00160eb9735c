#pragma once

// For the keys that name a table of a function.

#include "templat/io/number_table.hpp"
#include "templat/io/parameters.hpp"
#include "templat/numerics/spline.hpp"

namespace templat::detail {

/// The rows of the file that `key` names, with a first column that increases. Records their digest.
std::vector<NumberRow> read_sorted_table(Parameters& parameters, const std::string& key, const ColumnNames& columns,
                                         const Communicator& ranks);
/// Through one column of such rows, against the first.
std::vector<Knot> spline_through(const std::vector<NumberRow>& rows, std::size_t column = 1);
/// Of the rows that reach from `first` to `last` in the first column.
std::uint64_t digest_of_span(const std::vector<NumberRow>& rows, double first, double last);

}  // namespace templat::detail
