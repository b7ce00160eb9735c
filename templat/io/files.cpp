#include "templat/io/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <utility>
#include <vector>

#include "templat/core/errors.hpp"

namespace templat::detail {
namespace {

namespace fs = std::filesystem;

fs::path directory_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

}  // namespace

std::string cure_for(const std::string& cause) {
  const auto is = [&](int code) { return cause == std::strerror(code); };
  if (is(EMFILE) || is(ENFILE)) return "Raise the limit on open files, with ulimit -n.";
  if (is(EFBIG)) return "Raise the limit on the size of a file, with ulimit -f.";
  if (is(ENOENT)) return "Its folder was moved or deleted. Leave a run's files in place until it has ended.";
  return "Check the free space and the permissions.";
}

void fail_to_write(const std::string& path) {
  const std::string cause = std::generic_category().message(errno);
  throw RunError("cannot write ", path, ": ", cause, ". ", cure_for(cause));
}

void fail_for_changed(const std::string& path) {
  throw RunError(path, " was deleted or changed while the run was writing it. Leave a run's files in place until it ",
                 "has ended.");
}

void prepare_directory_for(const std::string& path) {
  const fs::path directory = directory_of(path);
  std::error_code error;
  std::vector<fs::path> made;
  for (fs::path each = directory; each.has_relative_path() && !fs::exists(each, error); each = each.parent_path())
    made.push_back(each);
  fs::create_directories(directory, error);
  // Permission bits do not tell: root may write anywhere, but not on a read-only file system.
  std::string probe = path + ".XXXXXX";
  const int descriptor = error ? -1 : mkstemp(probe.data());
  if (descriptor < 0) {
    if (!error) error.assign(errno, std::generic_category());
    throw InputError("cannot write in ", directory.string(), ": ", error.message(), ". Choose ",
                     error == std::errc::filename_too_long ? "a shorter path." : "another directory.");
  }
  close(descriptor);
  unlink(probe.c_str());
  for (const fs::path& each : made) sync_name(each);
}

bool sync_open_file(int descriptor) {
  return fsync(descriptor) == 0 || errno == EINVAL;  // Some file systems cannot sync.
}

void sync_file(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail_to_write(path);
  const bool on_disk = sync_open_file(descriptor);
  close(descriptor);
  if (!on_disk) fail_to_write(path);
}

void sync_name(const std::string& path) {
  // A directory that may not be listed cannot be opened either.
  if (access(directory_of(path).c_str(), R_OK) == 0) sync_file(directory_of(path));
}

void replace_atomically(const std::string& path) {
  sync_file(draft_of(path));
  if (std::rename(draft_of(path).c_str(), path.c_str()) != 0) fail_to_write(path);
}

TextMark mark_of(const std::string& path, std::int64_t most_bytes) {
  TextMark mark;
  if (!fs::is_regular_file(path)) return mark;
  std::ifstream file(path, std::ios::binary);
  std::string chunk(1 << 16, '\0');
  while (file && mark.bytes < most_bytes) {
    file.read(chunk.data(), std::min<std::int64_t>(std::ssize(chunk), most_bytes - mark.bytes));
    mark = {mark.bytes + file.gcount(), hash_text(std::string_view(chunk).substr(0, file.gcount()), mark.hash)};
  }
  return mark;
}

TextFile::TextFile(const std::string& path, Between between) : path_(path), between_(between), mark_(mark_of(path)) {
  descriptor_ = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_to_write(path_);
  rest();
}

TextFile::~TextFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void TextFile::rest() {
  if (between_ == Between::closed && close(std::exchange(descriptor_, -1)) != 0) fail_to_write(path_);
}

void TextFile::write(const std::string& text) {
  if (descriptor_ < 0) descriptor_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (descriptor_ < 0) errno == ENOENT ? fail_for_changed(path_) : fail_to_write(path_);
  if (struct stat status{}; fstat(descriptor_, &status) == 0 && status.st_nlink == 0) fail_for_changed(path_);
  for (std::string_view left = text; !left.empty();) {
    const ssize_t written = ::write(descriptor_, left.data(), left.size());
    if (written < 0) fail_to_write(path_);
    mark_ = {mark_.bytes + written, hash_text(left.substr(0, written), mark_.hash)};
    left.remove_prefix(written);
  }
  is_on_disk_ = false;
  rest();
}

void TextFile::require_unchanged() const {
  // A user may have made it a link to /dev/null.
  struct stat status {};
  if (stat(path_.c_str(), &status) != 0 || (S_ISREG(status.st_mode) && status.st_size != mark_.bytes))
    fail_for_changed(path_);
}

void TextFile::sync() {
  if (!std::exchange(is_on_disk_, true)) sync_file(path_);
}

}  // namespace templat::detail
