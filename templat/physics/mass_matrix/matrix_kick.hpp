#pragma once

// The kick of fields whose slopes, M phi, have been found beforehand for a part of the lattice.

#include "templat/parallel/site_sums.hpp"
#include "templat/physics/mass_matrix/matrix_potential.hpp"
#include "templat/physics/scalars/sweep_site.hpp"

namespace templat::detail {

/// The fields on one chunk of the lattice, with their slopes. Indices are (field, plane, row, site).
template <typename T>
struct MatrixChunk {
  SweepGrid grid;
  const T* phi;
  T* pi;
  std::int64_t field_stride;
  const T* slopes;
  Index<4> slope_strides;
  Box<4> box;

  struct Site {
    T phi;
    T& pi;
    T slope;
    Array<T, 6> around;

    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T laplacian() const { return laplacian_of(phi, around); }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T potential() const { return phi * slope / 2; }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T gradient_squared() const {
      return forward_gradient_squared(phi, around);
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION Site operator()(const Index<4>& index) const {
    const auto [f, i, j, x] = index;
    const std::int64_t offset = f * field_stride + offset_of<3>({i, j, x}, grid.strides);
    const T* const p = phi + offset;
    // A CPU has the ghosts at the ends of a row, and needs them to vectorise.
    const std::int64_t left = on_gpu ? grid.below(2, x) : -grid.step(2);
    const std::int64_t right = on_gpu ? grid.above(2, x) : grid.step(2);
    return {*p,
            pi[offset],
            slopes[offset_of(index, slope_strides) - offset_of(box.begin, slope_strides)],
            {p[grid.below(0, i)], p[grid.above(0, i)], p[grid.below(1, j)], p[grid.above(1, j)], p[left], p[right]}};
  }
};

template <typename T>
struct MatrixKickTerms : WritesSites {
  MatrixChunk<T> at;
  MomentumKick<T> kick;

  KOKKOS_FORCEINLINE_FUNCTION Array<double, sweep_sums> operator()(const Index<4>& index) const {
    const auto site = at(index);
    const T laplacian = site.laplacian();
    const T halfway = kick(site.pi, laplacian, site.slope);
    return {halfway * halfway, -site.phi * laplacian, site.potential()};
  }
};

/// The kick as a stage of a CPU's pipeline. It finds the slopes of a whole row, and then kicks one field after the
/// other.
template <typename T>
struct MatrixRowKick {
  MatrixPotential<T> potential;
  MatrixKickTerms<T> terms;

  TEMPLAT_FLATTEN void operator()(const SweptRow& row, double* sums) const {
    constexpr int cache_line = 64 / sizeof(T);
    MatrixKickTerms<T> own = terms;  // A copy that no store can alias.
    const std::int64_t length = own.at.grid.extents[2];
    const std::int64_t pitch = (divide_up(length, cache_line) | 1) * cache_line;
    T* const slopes = reinterpret_cast<T*>(row_memory(potential.count * pitch * sizeof(T)));
    find_slopes<8>(0, own.at.phi + row.offset, slopes, pitch);
    own.at.slopes = slopes;
    own.at.slope_strides = {pitch, 0, 0, 1};
    std::fill_n(sums, sweep_sums, 0);
    for (std::int64_t f = 0; f < potential.count; ++f) {
      const std::int64_t next = f * own.at.field_stride + row.offset + row.ahead + row.plane;
      const Array<double, sweep_sums> totals = sum_row<sweep_sums, cache_line>(
          0, length,
          [&](std::int64_t x) {
            return own({f, row.i, row.j, x});
          },
          [&](std::int64_t x) {
            prefetch_line(own.at.phi + next + x);
            prefetch_line(own.at.pi + next + x);
          });
      for (int k = 0; k < sweep_sums; ++k) sums[k] += totals[k];
    }
  }

  /// Of the fields from `first` on, `Count` at a time while that many are left.
  template <int Count>
  void find_slopes(int first, const T* phi, T* slopes, std::int64_t pitch) const {
    const MatrixPotential<T> own = potential;
    const std::int64_t length = terms.at.grid.extents[2];
    const std::int64_t between = terms.at.field_stride;
    for (; first + Count <= own.count; first += Count)
      for (std::int64_t x = 0; x < length; x += lane_count<T>) {
        const auto found =
            own.at([&](int g) { return load_lanes(phi + g * between + x); }).template slopes<Count>(first);
        TEMPLAT_UNROLL
        for (int c = 0; c < Count; ++c) store_lanes<T>(slopes + (first + c) * pitch + x, found[c]);
      }
    if constexpr (Count > 1) find_slopes<Count / 2>(first, phi, slopes, pitch);
  }
};

}  // namespace templat::detail
