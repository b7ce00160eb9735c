#pragma once

#include <cstdint>
#include <utility>

#include "templat/core/kokkos.hpp"

namespace templat {

/// A fixed-size array that kernels can use on every Kokkos version. Supports structured bindings.
template <typename T, int Size>
struct Array {
  T values[Size > 0 ? Size : 1];

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int size() { return Size; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr T& operator[](int i) { return values[i]; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr const T& operator[](int i) const { return values[i]; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr const T* begin() const { return values; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr const T* end() const { return values + Size; }

  template <std::size_t I>
  KOKKOS_FORCEINLINE_FUNCTION constexpr const T& get() const {
    return values[I];
  }
  template <std::size_t I>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T& get() {
    return values[I];
  }

  KOKKOS_FORCEINLINE_FUNCTION constexpr bool operator==(const Array& other) const {
    for (int i = 0; i < Size; ++i)
      if (!(values[i] == other.values[i])) return false;
    return true;
  }
};

/// A site, or the extents of a box. Axis 0 is the slowest in memory.
template <int NDim>
using Index = Array<std::int64_t, NDim>;

template <typename T, int Size>
KOKKOS_FORCEINLINE_FUNCTION constexpr Array<T, Size> reverse_array(const Array<T, Size>& array) {
  Array<T, Size> reversed{};
  for (int i = 0; i < Size; ++i) reversed[i] = array[Size - 1 - i];
  return reversed;
}

}  // namespace templat

template <typename T, int Size>
struct std::tuple_size<templat::Array<T, Size>> : std::integral_constant<std::size_t, Size> {};

template <std::size_t I, typename T, int Size>
struct std::tuple_element<I, templat::Array<T, Size>> {
  using type = T;
};
