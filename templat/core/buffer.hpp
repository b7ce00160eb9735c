#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "templat/core/kokkos.hpp"

namespace templat::detail {

enum class Memory {
  device,  ///< Where kernels work fastest.
  pinned,  ///< Kernels and the host both reach it.
};

/// Aligned bytes, zero at first, shared between copies.
class Buffer {
 public:
  static constexpr std::int64_t alignment = 256;

  Buffer() = default;
  Buffer(const std::string& label, std::int64_t bytes, Memory memory = Memory::device);

  template <typename T = std::byte>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T* data() const {
    return reinterpret_cast<T*>(data_);
  }
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }
  /// How many copies of a device buffer are alive.
  [[nodiscard]] int owners() const { return device_.use_count(); }

  /// Device memory holding a copy of `values`.
  template <typename T>
  static Buffer from_host(const std::string& label, const std::vector<T>& values) {
    Buffer result(label, static_cast<std::int64_t>(values.size() * sizeof(T)));
    result.copy_from_host(values.data());
    return result;
  }

  template <typename T>
  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(bytes_ / sizeof(T));
    copy_to_host(values.data());
    return values;
  }

  /// Fills all of it.
  void copy_from_host(const void* source);

 private:
  void copy_to_host(void* target) const;

  Kokkos::View<char*, MemorySpace> device_;
  Kokkos::View<char*, PinnedSpace> pinned_;
  char* data_ = nullptr;
  std::int64_t bytes_ = 0;
};

/// The most bytes that one MPI or HDF5 call moves. Tests lower it to exercise the splitting.
std::int64_t& transfer_piece_bytes();

}  // namespace templat::detail
