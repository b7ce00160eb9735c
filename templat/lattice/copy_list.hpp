#pragma once

#include "templat/core/buffer.hpp"
#include "templat/lattice/block.hpp"

namespace templat::detail {

/// Between blocks of equal extents.
struct Copy {
  Block to;
  Block from;
};

/// Any number of copies in one kernel. None may write what another reads or writes.
class CopyList {
 public:
  CopyList() = default;
  explicit CopyList(const std::vector<Copy>& copies);

  /// Starts the kernel, with all targets and all sources moved by so many bytes, which are whole elements.
  void run(std::int64_t to_shift = 0, std::int64_t from_shift = 0) const;

 private:
  Buffer entries_;
  int count_ = 0;
  std::int64_t items_ = 0;
};

}  // namespace templat::detail
