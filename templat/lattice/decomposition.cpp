#include "templat/lattice/decomposition.hpp"

#include <algorithm>
#include <limits>

#include "templat/core/errors.hpp"
#include "templat/parallel/layout.hpp"

namespace templat::detail {
namespace {

std::string describe(const Shape& extents) {
  std::string text;
  for (const std::int64_t extent : extents) text += concat(text.empty() ? "" : " x ", extent);
  return text;
}

std::size_t splittable_axes(const Shape& extents) { return std::max<std::size_t>(extents.size() - 1, 1); }

/// The sites of the busiest rank, plus those it exchanges.
double cost(const Shape& extents, const Shape& grid) {
  double sites = 1;
  double halo_share = 0;
  for (std::size_t d = 0; d < extents.size(); ++d) {
    const auto local = static_cast<double>(divide_up(extents[d], grid[d]));
    sites *= local;
    if (grid[d] > 1) halo_share += 2 / local;
  }
  return sites * (1 + halo_share);
}

/// Tries every way to deal `ranks_left` to the axes from `axis` on.
void search_grids(const Shape& extents, Shape& grid, std::size_t axis, std::int64_t ranks_left, Shape& best) {
  if (axis == splittable_axes(extents)) {
    if (ranks_left == 1 && (best.empty() || cost(extents, grid) < cost(extents, best) * (1 - 1e-12))) best = grid;
    return;
  }
  // Ties go to the first grid tried: slabs, whose FFT needs one transpose.
  for (grid[axis] = std::min(ranks_left, extents[axis]); grid[axis] >= 1; --grid[axis])
    if (ranks_left % grid[axis] == 0) search_grids(extents, grid, axis + 1, ranks_left / grid[axis], best);
}

void require_valid(const Shape& extents) {
  double sites = 1;
  for (const std::int64_t extent : extents) {
    if (extent < 1 || extent > std::numeric_limits<int>::max())
      throw InputError("A lattice of ", describe(extents), " sites: each extent must be from 1 to 2^31 - 1.");
    sites *= static_cast<double>(extent);
  }
  if (sites > 0x1p56) throw InputError("A lattice of ", describe(extents), " sites is past the limit of 2^56.");
}

}  // namespace

Shape choose_rank_grid(const Shape& extents, int ranks) {
  Shape best;
  Shape grid(extents.size(), 1);
  search_grids(extents, grid, 0, ranks, best);
  if (best.empty())
    throw InputError("A lattice of ", describe(extents), " sites cannot be shared between ", ranks,
                     " ranks: their number must be a product of factors no larger than the extents, the last axis "
                     "left out. Use fewer ranks, or a larger lattice.");
  return best;
}

Decomposition::Decomposition(Shape lattice_extents, const Communicator& communicator, Shape rank_grid)
    : extents(std::move(lattice_extents)), grid(std::move(rank_grid)), ranks(communicator.split(0)) {
  require_valid(extents);
  if (grid.empty()) grid = choose_rank_grid(extents, ranks.size());
  bool fits = product(grid) == ranks.size();
  for (std::size_t d = 0; d < extents.size(); ++d)
    fits = fits && grid[d] >= 1 && grid[d] <= (d < splittable_axes(extents) ? extents[d] : 1);
  if (!fits)
    throw InputError("A grid of ", describe(grid), " ranks does not fit ", ranks.size(), " ranks on ",
                     describe(extents), " sites. The last axis cannot be split.");

  place = origin = local = extents;
  std::int64_t rest = ranks.rank();
  for (int d = axes() - 1; d >= 0; --d) {
    place[d] = rest % grid[d];
    rest /= grid[d];
    origin[d] = share_begin(extents[d], grid[d], place[d]);
    local[d] = share_begin(extents[d], grid[d], place[d] + 1) - origin[d];
  }
}

Shape Decomposition::largest_local() const {
  Shape largest = extents;
  for (int d = 0; d < axes(); ++d) largest[d] = divide_up(extents[d], grid[d]);
  return largest;
}

std::int64_t Decomposition::place_of(int axis, std::int64_t position) const {
  std::int64_t found = position / divide_up(extents[axis], grid[axis]);
  while (share_begin(extents[axis], grid[axis], found + 1) <= position) ++found;
  return found;
}

int Decomposition::neighbour(const Shape& steps) const {
  std::int64_t rank = 0;
  for (int d = 0; d < axes(); ++d) rank = rank * grid[d] + ((place[d] + steps[d]) % grid[d] + grid[d]) % grid[d];
  return static_cast<int>(rank);
}

}  // namespace templat::detail
