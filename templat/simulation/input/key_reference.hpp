#pragma once

#include <string>

#include "templat/model/registry.hpp"

namespace templat::detail {

/// Every key of the program, as Markdown. docs/parameters.md is this page.
std::string key_reference_page();

/// The same for the keys that one model and its sectors have declared.
std::string key_reference_of(const std::string& name, const ModelEntry& model);

}  // namespace templat::detail
