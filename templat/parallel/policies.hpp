#pragma once

#include "templat/core/errors.hpp"
#include "templat/parallel/layout.hpp"

namespace templat {

/// The order in which a policy lists the axes. A GPU gives neighbouring threads the policy's first axis,
/// so there the contiguous last axis must be listed first.
enum class AccessOrder { forward, reversed };

inline constexpr AccessOrder default_order = on_gpu ? AccessOrder::reversed : AccessOrder::forward;

namespace detail {

// CUDA's limits on a block, which are within those of HIP. Kokkos does not report all launches that pass them.
inline constexpr std::int64_t most_threads_in_block = 1024;
inline constexpr std::int64_t deepest_block = 64;

template <AccessOrder Order, int NDim>
KOKKOS_FORCEINLINE_FUNCTION constexpr Index<NDim> in_order(const Index<NDim>& index) {
  return Order == AccessOrder::reversed ? reverse_array(index) : index;
}

/// Rows of a few warps on a GPU, and Kokkos's own choice on a CPU.
template <int NDim>
Index<NDim> default_tile(const Box<NDim>& box) {
  Index<NDim> tile{};
  if (!on_gpu) return tile;
  std::int64_t threads = 256;
  for (int d = NDim - 1; d >= 0; --d) {
    const std::int64_t most = smaller(threads, deepest_block);
    for (tile[d] = 1; tile[d] < most && tile[d] < box.extent(d);) tile[d] *= 2;
    threads /= tile[d];
  }
  return tile;
}

/// `tile` is in the policy's order. From the third on, its axes can end up in a block's depth.
template <int NDim>
void require_launchable(const Index<NDim>& tile) {
  std::int64_t threads = 1;
  for (const std::int64_t extent : tile) {
    if (extent < 0) throw InputError("A tile cannot have a negative extent.");
    threads *= larger<std::int64_t>(extent, 1);
  }
  const std::int64_t depth = NDim < 3 ? 1 : tile[NDim - 1] * (NDim == 6 ? tile[NDim - 2] : 1);
  if (on_gpu && (threads > most_threads_in_block || depth > deepest_block))
    throw InputError("A GPU cannot launch a tile of ", threads, " sites and depth ", depth, ": the limits are ",
                     most_threads_in_block, " and ", deepest_block, ". Use a smaller tile.");
}

}  // namespace detail

/// A RangePolicy in one dimension and an MDRangePolicy in two to six, over `box`.
/// `tile` is in logical order; all zeros asks for the default.
template <AccessOrder Order = default_order, int NDim>
auto box_policy(const Box<NDim>& box, Index<NDim> tile = {}) {
  if constexpr (NDim == 1) {
    return detail::RangePolicy(box.begin[0], box.begin[0] + box.extent(0));
  } else {
    // Either way, the contiguous axis runs fastest on a CPU.
    constexpr auto iterate = Order == AccessOrder::reversed ? Kokkos::Iterate::Left : Kokkos::Iterate::Right;
    using Policy =
        Kokkos::MDRangePolicy<ExecutionSpace, Kokkos::Rank<NDim, iterate, iterate>, Kokkos::IndexType<std::int64_t>>;
    if (tile == Index<NDim>{}) tile = detail::default_tile(box);
    tile = detail::in_order<Order>(tile);
    detail::require_launchable(tile);
    typename Policy::point_type lower{};
    typename Policy::point_type upper{};
    typename Policy::tile_type tiles{};
    for (int i = 0; i < NDim; ++i) {
      const int axis = Order == AccessOrder::reversed ? NDim - 1 - i : i;
      lower[i] = box.begin[axis];
      upper[i] = box.begin[axis] + box.extent(axis);
      tiles[i] = tile[i];
    }
    return Policy(lower, upper, tiles);
  }
}

/// The owned sites of `layout`, offset by its ghosts.
template <AccessOrder Order = default_order, int NDim>
auto site_policy(const Layout<NDim>& layout, const Index<NDim>& tile = {}) {
  return box_policy<Order>(layout.owned(), tile);
}

namespace detail {

/// A one-dimensional box has no rows to share out, so it is cut into runs of this many sites.
inline constexpr std::int64_t run_length = 4096;

}  // namespace detail

/// Every axis of `box` but the last, which `InnerLoopLambda` then runs over.
template <AccessOrder Order = default_order, int NDim>
auto outer_policy(const Box<NDim>& box) {
  if constexpr (NDim == 1) {
    return detail::RangePolicy(0, detail::divide_up(box.extent(0), detail::run_length));
  } else {
    Box<NDim - 1> rows;
    for (int d = 0; d < NDim - 1; ++d) {
      rows.begin[d] = box.begin[d];
      rows.end[d] = box.end[d];
    }
    return box_policy<Order>(rows);
  }
}

}  // namespace templat
