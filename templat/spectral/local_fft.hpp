#pragma once

// Batches of in-place, unnormalised transforms on one rank: cuFFT on CUDA, kokkos-fft on other devices if the build
// found it, and FFTW elsewhere.

#include <memory>

#include "templat/core/buffer.hpp"
#include "templat/lattice/block.hpp"

namespace templat::detail {

enum class Direction { forward, backward };

class LocalFft {
 public:
  virtual ~LocalFft() = default;
  /// `count` is at most the count, or the outer extent, that it was planned for.
  virtual void run(std::byte* data, std::int64_t count, Direction direction) = 0;
};

/// Where the arrays must be.
Memory local_fft_memory();

/// `count` real arrays of one or two extents `lengths`, each row padded to 2 (length / 2 + 1) numbers.
std::unique_ptr<LocalFft> plan_real(int real_bytes, std::int64_t count, const Shape& lengths);
/// Along the middle axis of a complex array of extents (outer, length, inner).
std::unique_ptr<LocalFft> plan_complex(int real_bytes, std::int64_t outer, std::int64_t length, std::int64_t inner);

}  // namespace templat::detail
