#include "templat/lattice/sweep_grid.hpp"

namespace templat::detail {

SweepGrid grid_of(const FieldStorage& field) {
  const Decomposition& lattice = field.decomposition();
  return {to_index<3>(lattice.local),
          to_index<3>(field.owned().strides),
          {lattice.is_split(0), lattice.is_split(1), false},
          to_index<3>(lattice.largest_local())};
}

Peeled<3> peel_ranks(const SweepGrid& grid, int radius) {
  return peel<3>({{}, grid.extents}, {grid.split[0] ? radius : 0, grid.split[1] ? radius : 0, 0});
}

std::vector<Box<3>> thread_tiles(const Box<3>& box) {
  const std::int64_t threads = host_concurrency();
  const auto cost = [&](std::int64_t slabs) {
    return (divide_up(box.extent(0), slabs) + 1) * (divide_up(box.extent(1), threads / slabs) + 1);
  };
  std::int64_t slabs = threads;
  for (std::int64_t fewer = threads - 1; fewer >= 1; --fewer)
    if (threads % fewer == 0 && cost(fewer) < cost(slabs)) slabs = fewer;

  std::vector<Box<3>> tiles;
  const std::int64_t strips = threads / slabs;
  for (std::int64_t tile = 0; tile < threads; ++tile) {
    const auto corner = [&](int past) {
      return Index<3>{box.begin[0] + share_begin(box.extent(0), slabs, tile / strips + past),
                      box.begin[1] + share_begin(box.extent(1), strips, tile % strips + past), past * box.end[2]};
    };
    tiles.push_back({corner(0), corner(1)});
  }
  return tiles;
}

}  // namespace templat::detail
