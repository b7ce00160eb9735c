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

}  // namespace templat::detail
