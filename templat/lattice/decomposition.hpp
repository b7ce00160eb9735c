#pragma once

#include "templat/core/communicator.hpp"
#include "templat/lattice/block.hpp"

namespace templat::detail {

class HaloPlans;

/// The ranks along each axis that give the least halo, or an InputError if they do not fit.
/// The last axis is split only if it is the only one.
Shape choose_rank_grid(const Shape& extents, int ranks);

/// How a periodic lattice is shared between ranks.
struct Decomposition {
  /// An empty `rank_grid` is chosen here. Collective.
  Decomposition(Shape lattice_extents, const Communicator& communicator, Shape rank_grid = {});

  [[nodiscard]] int axes() const { return static_cast<int>(extents.size()); }
  [[nodiscard]] bool is_split(int axis) const { return grid[axis] > 1; }
  /// The extents of rank 0, which no other's exceed.
  [[nodiscard]] Shape largest_local() const;
  /// Below this, a kernel's time is that of its launch.
  [[nodiscard]] bool is_worth_tuning() const { return product(largest_local()) >= 32768; }
  /// The rank `steps` places away in the periodic grid.
  [[nodiscard]] int neighbour(const Shape& steps) const;
  /// The index in the grid, along `axis`, of the ranks that own that position.
  [[nodiscard]] std::int64_t place_of(int axis, std::int64_t position) const;

  Shape extents;
  Shape grid;
  Communicator ranks;                             ///< Our own, so that our messages never meet the caller's.
  Shape place;                                    ///< This rank's index in the grid.
  Shape origin;                                   ///< Its first site.
  Shape local;                                    ///< Its extents.
  mutable std::shared_ptr<HaloPlans> halo_plans;  ///< Made at the first exchange.
};

}  // namespace templat::detail
