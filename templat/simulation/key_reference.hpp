#pragma once

#include <string>
#include <vector>

namespace templat::detail {

struct KeyHelp {
  /// Separated by blanks. A final `<i>` stands for any number, and `<field>`, `<name>` or `<key>` for any name.
  const char* keys;
  const char* fallback;
  const char* meaning;
};

struct KeyGroup {
  const char* title;
  std::vector<KeyHelp> rows;
};

/// Every key that a run reads. A test holds it to that.
const std::vector<KeyGroup>& key_reference();

/// As Markdown: docs/parameters.md.
std::string key_reference_page();

}  // namespace templat::detail
