#pragma once

// Makes a stage of a CPU's pipeline from a kernel on lanes, as site_sweep.hpp describes those.
//
// A kernel that needs some costly values at a site and at the site behind it along each axis, such as the phases of
// links, can have each computed only once. It then has
//   static constexpr int carried, the number of values for each axis;
//   Carried<V, carried> carry(std::int64_t offset) const;
// and its operator takes those of its own site, and for each axis those of the site behind.

#include "templat/lattice/row_pipeline.hpp"
#include "templat/lattice/site.hpp"

namespace templat::detail {

template <typename V, int Count>
using Carried = Array<Array<V, Count>, 3>;

template <typename Kernel>
concept Carries = Kernel::carried >
0;

#if TEMPLAT_HOST_VECTORS

/// Passes a kernel's carried values along one row, and on to the rows after it.
template <typename T, typename Kernel>
class RowCarrier {
  using V = Lanes<T>;
  using Values = Array<V, Kernel::carried>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION RowCarrier(const Kernel& kernel, const SweptRow& row, const Site& first,
                                         std::int64_t length)
      : before_(kernel.carry(row.offset - lane_count<T>)[2]) {
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 2; ++axis) {
      kept_[axis] = reinterpret_cast<Values*>(row.carries[axis].memory);
      for (std::int64_t x = 0; x < length && !row.carries[axis].is_filled; x += lane_count<T>)
        kept_[axis][x / lane_count<T>] = kernel.carry(row.offset + first.down[axis] + x)[axis];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Kernel& kernel, const Site& site) {
    const Carried<V, Kernel::carried> own = kernel.carry(site.offset);
    Carried<V, Kernel::carried> behind;
    TEMPLAT_UNROLL
    for (int c = 0; c < Kernel::carried; ++c) {
      behind[0][c] = std::exchange((*kept_[0])[c], own[0][c]);
      behind[1][c] = std::exchange((*kept_[1])[c], own[1][c]);
      behind[2][c] =
          one_site_back(std::exchange(before_[c], own[2][c]), own[2][c], std::make_index_sequence<lane_count<T>>());
    }
    ++kept_[0];
    ++kept_[1];
    return kernel(site, own, behind);
  }

 private:
  Values before_;
  Array<Values*, 2> kept_;
};

template <typename T, typename Kernel>
class LanesOfRow {
 public:
  SweepGrid grid;
  Kernel shared;
  std::int64_t length;

  [[gnu::noinline]] TEMPLAT_FLATTEN void operator()(const SweptRow& row, double* sums) const {
    const std::int64_t end = length;
    const std::int64_t start = row.offset;
    const std::int64_t ahead = row.ahead;
    const std::int64_t plane = row.plane;
    Site site{{row.i, row.j, 0},
              start,
              {grid.above(0, row.i), grid.above(1, row.j), 1},
              {grid.below(0, row.i), grid.below(1, row.j), -1},
              lanes};
    // No store can alias this copy. If it were const, GCC would not keep its members in registers.
    Kernel kernel = on_row(shared, site);
    auto evaluate = evaluator(kernel, row, site);
    Array<Lanes<double>, count> totals{};
    for (std::int64_t x = 0; x < end; x += lanes) {
      site.index[2] = x;
      site.offset = start + x;
      // Keeps the compiler from holding a pointer, in a register or on the stack, for each array and neighbour.
      asm("" : "+r"(site.offset));
      site.count = static_cast<int>(smaller<std::int64_t>(lanes, end - x));
      if constexpr (Prefetches<Kernel>)
        if (x * sizeof(T) % 64 == 0) kernel.prefetch(site.offset + ahead, plane);
      const Array<Lanes<T>, count> terms = evaluate(kernel, site);
      TEMPLAT_UNROLL
      for (int k = 0; k < count; ++k) totals[k] += widened(terms[k], site.count);
    }
    if constexpr (requires { kernel.after_row(0, 0); }) kernel.after_row(start, end);
    for (int k = 0; k < count; ++k) {
      double sum = 0;
      for (int lane = 0; lane < lane_count<double>; ++lane) sum += totals[k][lane];
      sums[k] = sum;
    }
  }

 private:
  static constexpr int count = Kernel::sums;
  static constexpr int lanes = lane_count<T>;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto evaluator([[maybe_unused]] const Kernel& kernel,
                                                           [[maybe_unused]] const SweptRow& row,
                                                           [[maybe_unused]] const Site& first) const {
    if constexpr (Carries<Kernel>)
      return RowCarrier<T, Kernel>(kernel, row, first, length);
    else
      return [](const Kernel& own, const Site& site) { return own(site); };
  }

  KOKKOS_FORCEINLINE_FUNCTION static Lanes<double> widened(Lanes<T> terms, int existing) {
    if (__builtin_expect(existing < lanes, 0)) {
      Lanes<T> position{};
      for (int lane = 0; lane < lanes; ++lane) position[lane] = static_cast<T>(lane);
      terms = position < static_cast<T>(existing) ? terms : Lanes<T>{};
    }
    if constexpr (std::is_same_v<T, double>) {
      return terms;
    } else {
      using Doubled [[gnu::vector_size(2 * vector_bytes)]] = double;
      const auto wide = __builtin_convertvector(terms, Doubled);
      Lanes<double> halves[2];
      memcpy(halves, &wide, sizeof(halves));
      return halves[0] + halves[1];
    }
  }
};

#endif

/// It takes the first `length` sites of each row, or by default all. In a build for a GPU it is empty.
template <typename T, typename Kernel>
RowStage row_stage([[maybe_unused]] const SweepGrid& grid, [[maybe_unused]] const Kernel& kernel,
                   const ExactSink& sink = {}, [[maybe_unused]] std::int64_t length = 0) {
  RowStage stage{.sums = Kernel::sums, .sink = sink};
#if TEMPLAT_HOST_VECTORS
  stage.work = LanesOfRow<T, Kernel>{grid, kernel, length > 0 ? length : grid.extents[2]};
  if constexpr (Carries<Kernel>)
    stage.carried_bytes = divide_up(grid.extents[2], lane_count<T>) * Kernel::carried * vector_bytes;
#endif
  return stage;
}

}  // namespace templat::detail
