#pragma once

// `templat linear`: the linear theory of a run's input, with no lattice.

#include "templat/cosmology/measure/results.hpp"
#include "templat/simulation/input/request.hpp"

namespace templat::detail {

/// The arguments are those of `templat run`, but the keys of the lattice may be left out. It writes the tables as text
/// files if it `always_writes`, or if outputfile is given. Collective.
std::vector<ResultTable> solve_linear(const std::string& model, const std::vector<std::string>& arguments,
                                      bool always_writes, const Communicator& ranks);

}  // namespace templat::detail
