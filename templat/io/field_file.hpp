#pragma once

// Distributed arrays in HDF5, and how they are read in bounded pieces. Axes of one site are left out of the dataset.

#include "templat/io/hdf5.hpp"
#include "templat/lattice/decomposition.hpp"

namespace templat::detail {

struct NamedBlock {
  std::string name;
  Block block;  ///< This rank's sites.
};

Selection whole_lattice(const Decomposition& lattice);

/// The extents of the dataset that holds `sites`.
Shape stored_extents(const Decomposition& lattice, const Selection& sites);

/// Throws an InputError, before reading any, if one is missing or has other extents. Collective.
void read_arrays(const std::string& path, const Decomposition& lattice, const std::vector<NamedBlock>& arrays);

}  // namespace templat::detail
