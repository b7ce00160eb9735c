#pragma once

// Plain file operations on one rank. Failures are RunErrors unless stated.

#include <cstdint>
#include <fstream>
#include <optional>
#include <string>

#include "templat/core/hash.hpp"

namespace templat::detail {

/// Creates the directory that `path` is to go in, and throws an InputError unless files can be made there.
void prepare_directory_for(const std::string& path);

/// Where the next version of `path` is written before `replace_atomically`.
inline std::string draft_of(const std::string& path) { return path + ".partial"; }

/// Moves the draft to `path` once it is on disk, so that `path` is always whole.
void replace_atomically(const std::string& path);

/// Identifies the start of a file.
struct TextMark {
  std::int64_t bytes = 0;
  std::uint64_t hash = empty_hash;

  bool operator==(const TextMark&) const = default;
};

/// The mark of the first `most_bytes` bytes; an empty one if the file does not exist.
TextMark mark_of(const std::string& path, std::int64_t most_bytes = INT64_MAX);

/// Adds to the end of a file. What was written can be read at once.
class TextFile {
 public:
  explicit TextFile(const std::string& path);

  void write(const std::string& text);
  [[nodiscard]] const TextMark& mark() const { return mark_; }

 private:
  std::string path_;
  TextMark mark_;
  std::ofstream stream_;
};

}  // namespace templat::detail
