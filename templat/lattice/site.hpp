#pragma once

// What the kernels of all sweeps see: a place on the lattice, and the arrays.

#include "templat/lattice/algebra.hpp"
#include "templat/lattice/sweep_grid.hpp"

namespace templat::detail {

/// Neighbouring sites of a row, of which the first `count` exist.
struct Site {
  Index<3> index;
  std::int64_t offset;
  Index<3> up;  ///< From `offset` to the neighbours.
  Index<3> down;
  int count;
};

/// Arrays at equal distances in memory. With `Streams`, what is stored is the first to leave a GPU's cache.
template <typename T, bool Streams = false>
struct ArraySet {
  using V = Lanes<T>;

  T* first = nullptr;
  std::int64_t between = 0;
  int ends = 0;  ///< The ghosts at either end of a row.

  /// From the first owned sites of the first two arrays.
  static ArraySet of(const std::vector<SharedStorage>& set) {
    if (set.empty()) return {};
    T* const first = reinterpret_cast<T*>(set[0]->owned().data);
    return {first, set.size() == 1 ? 0 : reinterpret_cast<T*>(set[1]->owned().data) - first,
            static_cast<int>(set[0]->ghosts().back())};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V operator()(int array, std::int64_t offset) const {
    return load_lanes<T>(first + array * between + offset);
  }
  KOKKOS_FORCEINLINE_FUNCTION void store(int array, const Site& site, V value) const {
#ifdef __CUDA_ARCH__
    if constexpr (Streams) return __stcs(first + array * between + site.offset, value);
#endif
    store_lanes<T>(first + array * between + site.offset, value, site.count);
  }

  template <int Count>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Array<V, Count> values(int array, std::int64_t offset) const {
    Array<V, Count> all;
    TEMPLAT_UNROLL
    for (int c = 0; c != Count; ++c) all[c] = (*this)(array + c, offset);
    return all;
  }

  template <Algebra Which>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Multiplet<Which, V> multiplet(int array, std::int64_t offset) const {
    Multiplet<Which, V> value;
    TEMPLAT_UNROLL
    for (int c = 0; c < value.size; ++c) value[c] = (*this)(array + c, offset);
    return value;
  }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void store(int array, const Site& site, const Array<V, Count>& all) const {
    TEMPLAT_UNROLL
    for (int c = 0; c < Count; ++c) store(array + c, site, all[c]);
  }
  template <Algebra Which>
  KOKKOS_FORCEINLINE_FUNCTION void store(int array, const Site& site, const Multiplet<Which, V>& value) const {
    TEMPLAT_UNROLL
    for (int c = 0; c < value.size; ++c) store(array + c, site, value[c]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(int begin, int end, std::int64_t offset) const {
    for (int array = begin; array < end; ++array) prefetch_line(first + array * between + offset);
  }

  /// Fills the ghosts at both ends of a row.
  void wrap_row(int begin, int end, std::int64_t offset, std::int64_t length) const {
    for (int array = begin; array < end; ++array) {
      T* const row = first + array * between + offset;
      for (int x = 0; x < ends; ++x) {
        row[-1 - x] = row[length - 1 - x];
        row[length + x] = row[x];
      }
    }
  }
};

/// A few arrays with the same strides, wherever they lie.
template <typename T, int Count>
struct ArrayList {
  Array<T*, Count> firsts{};

  /// Of the arrays from `first` on, as far as there are any.
  static ArrayList of(const std::vector<SharedStorage>& arrays, int first = 0) {
    ArrayList list;
    for (int c = 0; c < Count && first + c < std::ssize(arrays); ++c)
      list.firsts[c] = reinterpret_cast<T*>(arrays[first + c]->owned().data);
    return list;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Lanes<T> operator()(int array, std::int64_t offset) const {
    return load_lanes<T>(firsts[array] + offset);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(int array, const Site& site, Lanes<T> value) const {
    store_lanes<T>(firsts[array] + site.offset, value, site.count);
  }
};

/// A copy of a kernel for the row that begins at `start`. A kernel of row_sums.hpp may make that copy itself.
template <typename Kernel>
KOKKOS_FORCEINLINE_FUNCTION Kernel on_row(const Kernel& kernel, [[maybe_unused]] const Site& start) {
  if constexpr (requires { kernel.on_row(start); })
    return kernel.on_row(start);
  else
    return kernel;
}

template <typename Kernel>
concept Prefetches = requires(const Kernel& kernel) {
  kernel.prefetch(0, 0);
};

}  // namespace templat::detail
