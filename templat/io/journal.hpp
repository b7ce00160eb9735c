#pragma once

// An HDF5 file that is too large to copy is changed in place, and a kill or a full disk could leave it unreadable. A
// journal beside it holds all of the file but its arrays, until the change is whole. On one rank.

#include <cstdint>
#include <map>
#include <string>

#include "templat/core/stopwatch.hpp"

namespace templat::detail {

inline std::string journal_of(const std::string& path) { return path + ".journal"; }

/// Undoes a change that was begun and not ended, if there is one.
void undo_broken_change(const std::string& path);

/// For a file whose datasets are contiguous and lie in groups of the root, or for one that does not exist yet.
class Journal {
 public:
  /// If `durable`, the journal and the change each wait for the disk, so that they outlive the node as well.
  Journal(std::string path, bool durable) : path_(std::move(path)), durable_(durable) {}

  /// Does nothing while a change is open.
  void begin_change();
  void end_change();
  /// A journal takes longer to write the more datasets there are. So a change stays open for the next, until it has
  /// lasted ten times as long as its journal took. That keeps the total cost in proportion to the work.
  void end_change_if_cheap();
  /// To be called when a dataset is removed or replaced.
  void forget(const std::string& dataset) { places_.erase(dataset); }

 private:
  /// Where each array begins, and where it ends.
  std::map<std::uint64_t, std::uint64_t> find_arrays();

  std::string path_;
  bool durable_;
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> places_;  ///< Of the datasets seen so far.
  bool is_open_ = false;
  Stopwatch since_begin_;
  double begin_seconds_ = 0;
};

}  // namespace templat::detail
