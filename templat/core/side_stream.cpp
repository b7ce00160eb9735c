#include "templat/core/side_stream.hpp"

#include <map>

namespace templat::detail {

SideStream::SideStream(int number) {
  constexpr int most_streams = 8;
  static std::map<int, ExecutionSpace> streams;
  if (streams.empty()) Kokkos::push_finalize_hook([] { streams.clear(); });
  number %= most_streams;
  if (!streams.contains(number)) streams.emplace(number, another_stream());
  space_ = &streams.at(number);
}

void SideStream::to_host(std::byte* pinned, const std::byte* device, std::int64_t bytes) const {
  Kokkos::deep_copy(*space_, Kokkos::View<char*, PinnedSpace>(reinterpret_cast<char*>(pinned), bytes),
                    Kokkos::View<const char*, MemorySpace>(reinterpret_cast<const char*>(device), bytes));
}

void SideStream::to_device(std::byte* device, const std::byte* pinned, std::int64_t bytes) const {
  Kokkos::deep_copy(*space_, Kokkos::View<char*, MemorySpace>(reinterpret_cast<char*>(device), bytes),
                    Kokkos::View<const char*, PinnedSpace>(reinterpret_cast<const char*>(pinned), bytes));
}

}  // namespace templat::detail
