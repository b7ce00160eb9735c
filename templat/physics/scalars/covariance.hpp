#pragma once

#include <vector>

#include "templat/lattice/decomposition.hpp"

namespace templat::detail {

/// The lattice means of (phi_i - mean_i)(phi_j - mean_j), row by row, with the same bits on any ranks. The fields
/// are at equal distances in memory. Collective.
std::vector<double> covariance(const Decomposition& lattice, const std::vector<Block>& phi,
                               const std::vector<double>& means);

}  // namespace templat::detail
