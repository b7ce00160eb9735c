#pragma once

// Tuned settings on disk: a text file for each device, back end and build, with a line for each kernel and problem.
// No failure here is an error: it only costs a search.

#include <optional>

#include "templat/tuning/choices.hpp"

namespace templat::detail {

/// In $TEMPLAT_CACHE, else in templat/ under $XDG_CACHE_HOME or ~/.cache. Empty if there is no such place.
std::string tuning_cache_path();

std::optional<Setting> cached_setting(const std::string& key);

/// Returns whether it was written. The file is replaced whole, so that other jobs never see a part of it.
bool cache_setting(const std::string& key, const Setting& setting, const std::string& remark);

}  // namespace templat::detail
