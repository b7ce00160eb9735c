#pragma once

// Plain file operations on one rank. Failures are RunErrors unless stated.

#include <cstdint>
#include <string>

#include "templat/core/hash.hpp"

namespace templat::detail {

/// What to do about a failed write, given the system's words for it.
std::string cure_for(const std::string& cause);
/// With the cause that errno holds.
[[noreturn]] void fail_to_write(const std::string& path);
/// For an output that something else has removed or changed.
[[noreturn]] void fail_for_changed(const std::string& path);

/// Creates the directory that `path` is to go in, and throws an InputError unless files can be made there.
void prepare_directory_for(const std::string& path);

/// Waits until what this node has written to the file is on disk.
void sync_file(const std::string& path);
/// The same for a descriptor. Returns false if it fails.
bool sync_open_file(int descriptor);
/// The same for the file's entry in its directory, and for those of its neighbours.
void sync_name(const std::string& path);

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
  /// Whether it holds a descriptor between writes. That is faster, but a process may hold only so many.
  enum class Between { open, closed };

  explicit TextFile(const std::string& path, Between between = Between::open);
  TextFile(const TextFile&) = delete;
  TextFile& operator=(const TextFile&) = delete;
  ~TextFile();

  void write(const std::string& text);
  /// Throws unless the path still names a file of the length that was written.
  void require_unchanged() const;
  void sync();
  [[nodiscard]] const TextMark& mark() const { return mark_; }

 private:
  void rest();

  std::string path_;
  Between between_;
  TextMark mark_;
  int descriptor_ = -1;
  bool is_on_disk_ = false;
};

}  // namespace templat::detail
