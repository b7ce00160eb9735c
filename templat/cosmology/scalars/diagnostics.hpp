#pragma once

#include "templat/cosmology/results.hpp"
#include "templat/cosmology/settings.hpp"
#include "templat/lattice/decomposition.hpp"

namespace templat::detail {

/// The series that `diagnostic_rows` returns.
std::vector<std::string> diagnostic_names(const DiagnosticSettings& settings, int fields);

/// Covariances, extremes and histograms of the fields, as far as they are asked for. Collective.
std::vector<Row> diagnostic_rows(const Physics& physics, const Decomposition& lattice, const std::vector<Block>& phi,
                                 const std::vector<double>& means);

/// The row of the extremes of an array, and that of its histogram if there are `bins`. Collective.
void add_distribution(const std::string& name, const std::string& unit, const Block& sites, bool extremes, int bins,
                      const Physics& physics, const Decomposition& lattice, std::vector<Row>& rows);

/// The lattice means of (phi_i - mean_i)(phi_j - mean_j), row by row, with the same bits on any ranks. The fields
/// are at equal distances in memory. Collective.
std::vector<double> covariance(const Decomposition& lattice, const std::vector<Block>& phi,
                               const std::vector<double>& means);

}  // namespace templat::detail
