#include "templat/io/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "templat/core/errors.hpp"

namespace templat::detail {
namespace {

[[noreturn]] void fail_to_write(const std::string& path) {
  throw RunError("cannot write ", path, ": ", std::strerror(errno), ". Check the free space and the permissions.");
}

}  // namespace

void prepare_directory_for(const std::string& path) {
  const std::filesystem::path parent = std::filesystem::path(path).parent_path();
  const std::filesystem::path directory = parent.empty() ? "." : parent;
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  // Permission bits do not tell: root may write anywhere, but not on a read-only file system.
  std::string probe = path + ".XXXXXX";
  const int descriptor = error ? -1 : mkstemp(probe.data());
  if (descriptor < 0)
    throw InputError("cannot write in ", directory.string(), ": ", error ? error.message() : std::strerror(errno),
                     ". Choose another directory.");
  close(descriptor);
  unlink(probe.c_str());
}

void replace_atomically(const std::string& path) {
  const std::string draft = draft_of(path);
  const int descriptor = open(draft.c_str(), O_RDONLY);
  if (descriptor < 0) fail_to_write(draft);
  const bool on_disk = fsync(descriptor) == 0 || errno == EINVAL;  // Some file systems cannot sync.
  close(descriptor);
  if (!on_disk || std::rename(draft.c_str(), path.c_str()) != 0) fail_to_write(path);
}

TextMark mark_of(const std::string& path, std::int64_t most_bytes) {
  TextMark mark;
  if (!std::filesystem::is_regular_file(path)) return mark;
  std::ifstream file(path, std::ios::binary);
  std::string chunk(1 << 16, '\0');
  while (file && mark.bytes < most_bytes) {
    file.read(chunk.data(), std::min<std::int64_t>(std::ssize(chunk), most_bytes - mark.bytes));
    mark = {mark.bytes + file.gcount(), hash_text(std::string_view(chunk).substr(0, file.gcount()), mark.hash)};
  }
  return mark;
}

TextFile::TextFile(const std::string& path)
    : path_(path), mark_(mark_of(path)), stream_(path, std::ios::binary | std::ios::app) {
  if (!stream_) fail_to_write(path_);
}

void TextFile::write(const std::string& text) {
  if (!(stream_ << text << std::flush)) fail_to_write(path_);
  mark_ = {mark_.bytes + std::ssize(text), hash_text(text, mark_.hash)};
}

}  // namespace templat::detail
