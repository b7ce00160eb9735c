#pragma once

#include <vector>

#include "templat/parallel/array.hpp"

namespace templat {

/// The indices with begin[d] <= index[d] < end[d].
template <int NDim>
struct Box {
  Index<NDim> begin{};
  Index<NDim> end{};

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t extent(int axis) const {
    return detail::larger<std::int64_t>(end[axis] - begin[axis], 0);
  }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t size() const {
    std::int64_t count = 1;
    for (int d = 0; d < NDim; ++d) count *= extent(d);
    return count;
  }
};

/// One rank's array: its own sites, with ghost layers around them. Indices count from the first ghost.
template <int NDim>
struct Layout {
  Index<NDim> extents{};  ///< Owned sites.
  Index<NDim> ghosts{};   ///< Layers on each side.
  Index<NDim> origin{};   ///< Global index of the first owned site.
  /// Rows are padded to a multiple of this many elements.
  std::int64_t row_multiple = 1;

  /// The extents of the array, with ghosts and padding.
  KOKKOS_FORCEINLINE_FUNCTION Index<NDim> padded() const {
    Index<NDim> result{};
    for (int d = 0; d < NDim; ++d) result[d] = extents[d] + 2 * ghosts[d];
    result[NDim - 1] = detail::divide_up(result[NDim - 1], row_multiple) * row_multiple;
    return result;
  }

  KOKKOS_FORCEINLINE_FUNCTION Index<NDim> strides() const {
    const Index<NDim> sizes = padded();
    Index<NDim> result{};
    result[NDim - 1] = 1;
    for (int d = NDim - 2; d >= 0; --d) result[d] = result[d + 1] * sizes[d + 1];
    return result;
  }

  KOKKOS_FORCEINLINE_FUNCTION Box<NDim> owned() const {
    Box<NDim> box{ghosts, ghosts};
    for (int d = 0; d < NDim; ++d) box.end[d] += extents[d];
    return box;
  }

  /// The lattice coordinates of an owned site.
  KOKKOS_FORCEINLINE_FUNCTION Index<NDim> global(Index<NDim> site) const {
    for (int d = 0; d < NDim; ++d) site[d] += origin[d] - ghosts[d];
    return site;
  }
};

namespace detail {

/// The offset of `index` in an array whose last axis is contiguous.
template <int NDim>
KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset_of(const Index<NDim>& index, const Index<NDim>& strides) {
  std::int64_t offset = index[NDim - 1];
  TEMPLAT_UNROLL
  for (int d = 0; d < NDim - 1; ++d) offset += index[d] * strides[d];
  return offset;
}

/// A box cut into an interior and the disjoint pieces of the shell around it, none of them empty.
template <int NDim>
struct Peeled {
  Box<NDim> whole;
  Box<NDim> interior;
  std::vector<Box<NDim>> shell;
};

template <int NDim>
Peeled<NDim> peel(const Box<NDim>& box, const Index<NDim>& thickness) {
  Peeled<NDim> result{box, box, {}};
  Box<NDim>& rest = result.interior;
  for (int d = 0; d < NDim; ++d) {
    Box<NDim> low = rest;
    rest.begin[d] = low.end[d] = smaller(rest.begin[d] + thickness[d], rest.end[d]);
    Box<NDim> high = rest;
    rest.end[d] = high.begin[d] = larger(rest.end[d] - thickness[d], rest.begin[d]);
    for (const Box<NDim>& piece : {low, high})
      if (piece.size() > 0) result.shell.push_back(piece);
  }
  return result;
}

/// Where piece `part` starts when `count` items are dealt evenly into `parts` pieces.
KOKKOS_FORCEINLINE_FUNCTION constexpr std::int64_t share_begin(std::int64_t count, std::int64_t parts,
                                                               std::int64_t part) {
  return part * (count / parts) + smaller(part, count % parts);
}

}  // namespace detail
}  // namespace templat
