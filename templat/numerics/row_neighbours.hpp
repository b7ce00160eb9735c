#pragma once

#include "templat/numerics/stencil.hpp"

namespace templat::detail {

/// Finds the sites up to `Radius` steps away from any site of one row, on a lattice of three dimensions. It holds the
/// offsets to the other rows, so a GPU needs far fewer instructions for each site than with Stencil::at.
template <int Radius>
class RowNeighbours {
 public:
  RowNeighbours() = default;

  template <typename T>
  KOKKOS_FORCEINLINE_FUNCTION RowNeighbours(const Stencil<T>& stencil, const Site& start)
      : length_(static_cast<int>(stencil.grid.extents[2])) {
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 2; ++axis) {
      TEMPLAT_UNROLL
      for (int steps = -Radius; steps <= Radius; ++steps)
        to_rows_[axis][Radius + steps] = kept_in_register(stencil.near(start, axis, steps) - start.offset);
    }
  }

  /// The offset to the row that lies `steps` away along axis 0 or 1.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t to_row(int axis, int steps) const {
    return to_rows_[axis][Radius + steps];
  }

  /// A GPU wraps around the row, and a CPU reads the ghosts at its ends.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t at(const Site& site, int axis, int steps) const {
    if (axis < 2) return site.offset + to_row(axis, steps);
    const int there = static_cast<int>(site.index[2]) + steps;
    const int wrapped = steps > 0 ? (there >= length_ ? -length_ : 0) : (there < 0 ? length_ : 0);
    return site.offset + (on_gpu ? steps + wrapped : steps);
  }

 private:
  Array<Array<std::int64_t, 2 * Radius + 1>, 2> to_rows_{};
  int length_ = 0;
};

}  // namespace templat::detail
