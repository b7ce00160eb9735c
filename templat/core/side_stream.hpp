#pragma once

#include <cstddef>
#include <cstdint>

#include "templat/core/kokkos.hpp"

namespace templat::detail {

/// Copies between a GPU and pinned memory while kernels run. It does not wait for the kernels, nor they for it.
class SideStream {
 public:
  /// There are a few streams, which stay for the whole program. Equal numbers give the same one.
  explicit SideStream(int number);

  void to_host(std::byte* pinned, const std::byte* device, std::int64_t bytes) const;
  void to_device(std::byte* device, const std::byte* pinned, std::int64_t bytes) const;
  void wait() const { space_->fence(); }

 private:
  const ExecutionSpace* space_;
};

}  // namespace templat::detail
