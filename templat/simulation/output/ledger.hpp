#pragma once

#include <optional>
#include <set>

#include "templat/io/files.hpp"
#include "templat/io/growing_file.hpp"

namespace templat::detail {

/// How far each output had got at a checkpoint. Files go by their names after the prefix.
struct Ledger {
  std::map<std::string, TextMark> texts;
  std::map<std::string, RowMarks> tables;
  // A checkpoint of format version 1 has none of the rest.
  std::map<std::string, std::string> last_snapshots;  ///< The last dataset of each file.
  std::set<std::string> owned;                        ///< Every file of the folder's runs.
  std::optional<std::int64_t> appended;               ///< How many runs had been appended to the folder's first.

  /// Throws an InputError if it is damaged.
  static Ledger from_text(const std::string& text);
  [[nodiscard]] std::string text() const;
};

}  // namespace templat::detail
