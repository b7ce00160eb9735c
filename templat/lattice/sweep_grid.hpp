#pragma once

#include "templat/lattice/lattice.hpp"
#include "templat/lattice/storage.hpp"

namespace templat::detail {

/// The shape that all arrays share. A sweep reads ghosts only along split axes, and wraps around the others.
struct SweepGrid {
  Index<3> extents;
  Index<3> strides;
  Array<bool, 3> split;
  Index<3> largest;  ///< The extents of the largest rank, by which all tune.

  /// The period of an axis that wraps, else 0. These functions have no branch, which would stop vectorisation.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t wrap(int axis) const { return !split[axis] * extents[axis]; }
  /// The offset from position `i` along `axis` to its neighbour.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t below(int axis, std::int64_t i) const {
    return ((i == 0) * wrap(axis) - 1) * strides[axis];
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t above(int axis, std::int64_t i) const {
    return (1 - (i == extents[axis] - 1) * wrap(axis)) * strides[axis];
  }
  /// Where position `i` along `axis` is stored, however far it lies beyond the ends of an axis that wraps.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int wrapped(int axis, int i) const {
    const auto period = static_cast<int>(extents[axis]);
    return split[axis] ? i : (i % period + period) % period;
  }
  /// The offset to the next site when the ghosts are current: 0 along an axis of one site.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t step(int axis) const {
    return (wrap(axis) != 1) * strides[axis];
  }
};

/// For a field with three axes.
SweepGrid grid_of(const FieldStorage& field);

/// The shell is what needs other ranks' sites.
Peeled<3> peel_ranks(const SweepGrid& grid, int radius = 1);

inline bool holds_row(const Box<3>& box, std::int64_t i, std::int64_t j) {
  return box.begin[0] <= i && i < box.end[0] && box.begin[1] <= j && j < box.end[1];
}

}  // namespace templat::detail
