#pragma once

// An HDF5 file that is too large to copy is changed in place, and a kill or a full disk could leave it unreadable. A
// journal beside it holds all of the file but its arrays, until the change is whole. On one rank.

#include <string>

namespace templat::detail {

inline std::string journal_of(const std::string& path) { return path + ".journal"; }

/// For a file whose datasets are contiguous and lie in groups of the root, or for one that does not exist yet.
void begin_change(const std::string& path);
void end_change(const std::string& path);
/// Undoes a change that was begun and not ended, if there is one.
void undo_broken_change(const std::string& path);

}  // namespace templat::detail
