#pragma once

#include "templat/core/machine.hpp"
#include "templat/io/hdf5.hpp"

namespace templat::detail {

/// Of every file that a run writes. Files of all earlier versions must stay readable.
inline constexpr int format_version = 1;

inline void stamp_format(Hdf5File& file, const std::string& format) {
  file.set_attribute("/", "format", format);
  file.set_attribute("/", "format_version", format_version);
  file.set_attribute("/", "templat_version", version());
}

}  // namespace templat::detail
