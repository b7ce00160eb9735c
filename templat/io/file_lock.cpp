#include "templat/io/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "templat/core/errors.hpp"
#include "templat/io/files.hpp"

namespace templat::detail {
namespace {

bool names_the_open_file(const std::string& path, int descriptor) {
  struct stat named {};
  struct stat opened {};
  return stat(path.c_str(), &named) == 0 && fstat(descriptor, &opened) == 0 && named.st_ino == opened.st_ino;
}

}  // namespace

FileLock::FileLock(std::string path, IfHeld if_held) : path_(std::move(path)) {
  // The last holder may remove the file after we have opened it, and a lock on a removed file excludes nobody.
  do {
    if (descriptor_ >= 0) close(descriptor_);
    descriptor_ = open(path_.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
    if (descriptor_ < 0) {
      const std::string cause = std::strerror(errno);
      throw RunError("cannot write ", path_, ": ", cause, ". ", cure_for(cause));
    }
    if (flock(descriptor_, if_held == IfHeld::wait ? LOCK_EX : LOCK_EX | LOCK_NB) != 0)
      state_ = errno == EWOULDBLOCK ? State::held_by_another : State::unsupported;
  } while (state_ == State::held && !names_the_open_file(path_, descriptor_));
}

FileLock::~FileLock() {
  if (!is_held_by_another() && names_the_open_file(path_, descriptor_)) unlink(path_.c_str());
  close(descriptor_);
}

}  // namespace templat::detail
