#pragma once

#include "templat/cosmology/matter.hpp"
#include "templat/io/parameters.hpp"

namespace templat::detail {

/// The tables of `templat linear`, for matter whose keys have been read. It needs no lattice. It says a summary, and
/// throws an InputError for a run that linear theory cannot serve.
std::vector<ResultTable> linear_tables(Matter& matter, Parameters& parameters);

/// The names of all that it may return.
inline std::vector<std::string> linear_table_names() {
  return {"linear_background", "linear_spectrum", "linear_pivot", "linear_floquet"};
}

}  // namespace templat::detail
