#pragma once

#include <string>

namespace templat::detail {

/// A lock that one process holds at a time, on one rank. The system releases it when that process ends, however it
/// does, so a lock file that a killed job has left stops nobody.
class FileLock {
 public:
  enum class IfHeld { give_up, wait };

  /// Makes the file at `path`, and removes it again at the end.
  FileLock(std::string path, IfHeld if_held);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  [[nodiscard]] bool is_held_by_another() const { return state_ == State::held_by_another; }
  /// Some cluster file systems have no locks.
  [[nodiscard]] bool is_unsupported() const { return state_ == State::unsupported; }

 private:
  enum class State { held, held_by_another, unsupported };

  std::string path_;
  int descriptor_ = -1;
  State state_ = State::held;
};

}  // namespace templat::detail
