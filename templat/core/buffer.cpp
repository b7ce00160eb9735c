#include "templat/core/buffer.hpp"

#include <sys/mman.h>

namespace templat::detail {
namespace {

constexpr std::int64_t page = 4096;

char* round_up(char* address, std::int64_t multiple) {
  const auto past = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(address) % multiple);
  return past == 0 ? address : address + (multiple - past);
}

void ask_for_huge_pages([[maybe_unused]] char* start, [[maybe_unused]] std::int64_t bytes) {
#ifdef MADV_HUGEPAGE
  if (!on_gpu && bytes >= 1024 * page) madvise(round_up(start, page), bytes - page, MADV_HUGEPAGE);
#endif
}

/// Zeroes in a kernel, so that each thread's pages land in the memory next to it.
void zero(char* start, std::int64_t bytes) {
  auto* words = reinterpret_cast<std::uint64_t*>(start);
  Kokkos::parallel_for(
      "buffer.zero", RangePolicy(0, divide_up(bytes, 8)), KOKKOS_LAMBDA(std::int64_t i) { words[i] = 0; });
  fence();
}

}  // namespace

Buffer::Buffer(const std::string& label, std::int64_t bytes, Memory memory) : bytes_(bytes) {
  // Arrays that start at the same place in a page compete for the same cache sets.
  static std::int64_t buffers_made = 0;
  const std::int64_t stagger = (buffers_made++ * 5 * alignment) % page;
  const std::int64_t padded = bytes + 2 * page;
  const auto uninitialised = Kokkos::view_alloc(Kokkos::WithoutInitializing, label);
  if (on_gpu && memory == Memory::pinned) {
    pinned_ = decltype(pinned_)(uninitialised, padded);
    data_ = round_up(pinned_.data(), page);
  } else {
    device_ = decltype(device_)(uninitialised, padded);
    data_ = round_up(device_.data(), page) + stagger;
    ask_for_huge_pages(data_, bytes);
  }
  zero(data_, bytes);
}

void Buffer::copy_from_host(const void* source) {
  Kokkos::deep_copy(Kokkos::View<char*, MemorySpace>(data_, bytes_),
                    Kokkos::View<const char*, Kokkos::HostSpace>(static_cast<const char*>(source), bytes_));
}

void Buffer::copy_to_host(void* target) const {
  Kokkos::deep_copy(Kokkos::View<char*, Kokkos::HostSpace>(static_cast<char*>(target), bytes_),
                    Kokkos::View<const char*, MemorySpace>(data_, bytes_));
}

std::int64_t& transfer_piece_bytes() {
  static std::int64_t bytes = std::int64_t{8} << 20;
  return bytes;
}

}  // namespace templat::detail
