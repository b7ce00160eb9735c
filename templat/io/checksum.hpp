#pragma once

#include "templat/io/field_file.hpp"

namespace templat::detail {

/// Of every value and its site, and the same on any ranks. Checkpoints depend on it, so it must never change.
/// Collective.
std::int64_t checksum(const Decomposition& lattice, const Block& array);

}  // namespace templat::detail
