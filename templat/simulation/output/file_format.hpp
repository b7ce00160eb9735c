#pragma once

#include "templat/core/machine.hpp"
#include "templat/io/hdf5.hpp"

namespace templat::detail {

// Files of all earlier versions must stay readable. An attribute that older readers can pass over needs no new version.

/// Of the results of a run.
inline constexpr int format_version = 1;
/// Since version 2, a checkpoint must have a digest of all that it holds. Since version 3, it may hold the numbers of
/// any sector, and a step that is open. Since version 4, it may hold what measurements remember, and be of a run that
/// has moved to another lattice.
inline constexpr int checkpoint_version = 4;

inline void stamp_format(Hdf5File& file, const std::string& format, int its_version = format_version) {
  file.set_attribute("/", "format", format);
  file.set_attribute("/", "format_version", its_version);
  file.set_attribute("/", "templat_version", version());
}

}  // namespace templat::detail
