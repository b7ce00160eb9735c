#pragma once

#include "templat/io/field_file.hpp"

namespace templat::detail {

/// Of every value and its site, and the same on any ranks. Checkpoints depend on it, so it must never change.
/// Collective.
std::int64_t checksum(const Decomposition& lattice, const Block& array);

/// The same number for an array as it lies in a file, in the file's precision. Collective.
std::int64_t checksum_in_file(const std::string& path, const std::string& dataset, const Communicator& ranks);

}  // namespace templat::detail
