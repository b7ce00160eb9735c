#pragma once

// Loops over a box whose launch is tuned. Every variant calls the body once for each index.

#include <typeinfo>

#include "templat/core/hash.hpp"
#include "templat/parallel/lambdas.hpp"
#include "templat/parallel/site_sums.hpp"
#include "templat/tuning/launch_plans.hpp"
#include "templat/tuning/tuner.hpp"

namespace templat {
namespace detail {

template <int NDim>
Tile extents_of(const Box<NDim>& box) {
  Tile extents(NDim);
  for (int d = 0; d < NDim; ++d) extents[d] = larger<std::int64_t>(box.extent(d), 1);
  return extents;
}

/// Tells apart the kernels that share a label.
template <typename Body>
std::string problem_of(const Tile& extents) {
  static const std::string body = concat(" body ", std::hex, hash_text(typeid(Body).name()) >> 40);
  return tile_label(extents) + body;
}

/// Any box as planes of rows of sites: the first axis, those in between, and the last.
inline Tile as_planes_rows_sites(const Tile& extents) {
  Tile folded{extents.size() > 1 ? extents.front() : 1, 1, extents.back()};
  for (std::size_t d = 1; d + 1 < extents.size(); ++d) folded[1] *= extents[d];
  return folded;
}

template <int NDim>
KOKKOS_FORCEINLINE_FUNCTION Index<NDim> site_in(const Box<NDim>& box, std::int64_t plane, std::int64_t row,
                                                std::int64_t x) {
  Index<NDim> site{box.begin[0] + plane};
  if constexpr (NDim > 2) unflatten<1, NDim - 1>(row, box, site);
  site[NDim - 1] = box.begin[NDim - 1] + x;
  return site;
}

/// For CPUs: a block of rows goes through a thread's planes before the next block does.
template <int NDim, typename Body>
struct RowBlocks {
  Body body;
  Box<NDim> box;
  std::int64_t planes;
  std::int64_t rows;
  std::int64_t block;

  TEMPLAT_FLATTEN KOKKOS_INLINE_FUNCTION void operator()(std::int64_t item) const {
    const Body own = body;
    const std::int64_t first = item / planes * block;
    const std::int64_t length = box.extent(NDim - 1);
    for (std::int64_t row = first; row < smaller(first + block, rows); ++row) {
      const Index<NDim> start = site_in(box, item % planes, row, 0);
      TEMPLAT_SIMD
      for (std::int64_t x = 0; x < length; ++x) own(moved(start, x));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Index<NDim> moved(Index<NDim> site, std::int64_t x) {
    site[NDim - 1] += x;
    return site;
  }
};

/// A team's threads take rows, their vector lanes take sites, and all march through `tile[0]` planes.
template <int NDim, typename Body>
struct MarchingTeams {
  Body body;
  Box<NDim> box;
  Index<3> extents;
  Index<3> tile;

  KOKKOS_FORCEINLINE_FUNCTION int teams(int axis) const {
    return static_cast<int>(divide_up(extents[axis], tile[axis]));
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int rank = team.league_rank();
    const Index<3> first{rank / teams(2) / teams(1) * tile[0], rank / teams(2) % teams(1) * tile[1],
                         rank % teams(2) * tile[2]};
    const auto count = [&](int axis) { return static_cast<int>(smaller(tile[axis], extents[axis] - first[axis])); };
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count(1)), [&](int row) {
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, count(2)), [&](int x) {
        Index<NDim> site = site_in(box, first[0], first[1] + row, first[2] + x);
        for (int plane = 0; plane < count(0); ++plane, ++site[0]) body(site);
      });
    });
  }
};

// In these three, `shape` is the same on all ranks and picks the candidates; `boxes` are this rank's.

template <int NDim, typename Body>
void launch_row_blocks(TuningContext& context, const std::string& label, const Tile& shape,
                       const std::vector<Box<NDim>>& boxes, const Body& body) {
  if constexpr (NDim == 1) {
    for (const Box<NDim>& box : boxes) for_each_index(label, box, body);
  } else {
    // Three planes of two arrays of double.
    const std::int64_t block = context.request_size(row_blocks(as_planes_rows_sites(shape)[1], 48 * shape.back()));
    for (const Box<NDim>& box : boxes) {
      const Tile extents = as_planes_rows_sites(extents_of(box));
      if (box.size() > 0)
        Kokkos::parallel_for(label, RangePolicy(0, extents[0] * divide_up(extents[1], block)),
                             RowBlocks<NDim, Body>{body, box, extents[0], extents[1], block});
    }
  }
}

template <AccessOrder Order, int NDim, typename Body>
void launch_mdrange(TuningContext& context, const std::string& label, const Tile& shape,
                    const std::vector<Box<NDim>>& boxes, const Body& body) {
  Index<NDim> tile{};
  if constexpr (NDim > 1)
    std::copy_n(context.request_tile(mdrange_tiles(shape, Order == AccessOrder::reversed)).begin(), NDim, tile.values);
  const auto percent = static_cast<int>(context.request_size(occupancies()));
  for (const Box<NDim>& box : boxes)
    if (box.size() > 0)
      Kokkos::parallel_for(label, with_occupancy(lightweight(box_policy<Order>(box, tile)), percent),
                           NDLambda<NDim, Body, Order>{body});
}

template <int NDim, typename Body>
void launch_teams(TuningContext& context, const std::string& label, const Tile& shape,
                  const std::vector<Box<NDim>>& boxes, const Body& body) {
  const Tile& tile = context.request_tile(team_tiles(as_planes_rows_sites(shape)));
  for (const Box<NDim>& box : boxes) {
    if (box.size() == 0) continue;
    const Tile extents = as_planes_rows_sites(extents_of(box));
    const MarchingTeams<NDim, Body> kernel{
        body, box, {extents[0], extents[1], extents[2]}, {tile[0], tile[1], tile[2]}};
    const TeamPolicy policy(kernel.teams(0) * kernel.teams(1) * kernel.teams(2), on_gpu ? static_cast<int>(tile[1]) : 1,
                            on_gpu ? static_cast<int>(tile[2]) : 1);
    Kokkos::parallel_for(label, lightweight(policy), kernel);
  }
}

/// The variant that suits the back end, and only that one, which keeps compile times down.
template <int NDim, typename Body>
void launch_usual(TuningContext& context, const std::string& label, const Tile& shape,
                  const std::vector<Box<NDim>>& boxes, const Body& body) {
  if constexpr (on_gpu)
    launch_mdrange<default_order>(context, label, shape, boxes, body);
  else
    launch_row_blocks(context, label, shape, boxes, body);
}

/// As add_over_sites, with the launch taken from `context`.
template <int Count, int NDim, typename Terms>
void add_over_sites(TuningContext& context, const std::string& label, const Tile& shape, const Box<NDim>& box,
                    const Terms& terms_at, const ExactSink& sink) {
  ColumnTile tile;
  if constexpr (on_gpu && NDim > 1) {
    const Tile folded = as_planes_rows_sites(shape);
    const Tile& chosen =
        context.request_tile(column_tiles(folded[0], folded[1] * divide_up(folded[2], column_group<Count>)));
    tile = {chosen[0], static_cast<int>(chosen[1])};
  }
  add_over_sites<Count>(label, box, terms_at, sink, tile);
}

}  // namespace detail

/// Calls body(index) once for every index of `box`, by the fastest of: blocks of vectorised rows (on a CPU), an
/// MDRange in either access order, and marching teams. The indices must not depend on each other.
template <int NDim, typename Body>
void tuned_for_each_index(const std::string& label, const Box<NDim>& box, const Body& body) {
  using namespace detail;
  if (box.size() == 0) return;
  const Tile shape = extents_of(box);
  const std::vector boxes{box};
  const auto variant = [&](const char* name, auto* launch) {
    return Implementation{name, [&, launch](TuningContext& context) { launch(context, label, shape, boxes, body); }};
  };
  std::vector<Implementation> variants;
  if constexpr (!on_gpu) variants.push_back(variant("rows", &launch_row_blocks<NDim, Body>));
  variants.push_back(variant("mdrange_reversed", &launch_mdrange<AccessOrder::reversed, NDim, Body>));
  variants.push_back(variant("mdrange", &launch_mdrange<AccessOrder::forward, NDim, Body>));
  variants.push_back(variant("team", &launch_teams<NDim, Body>));
  fastest_of(label, problem_of<Body>(shape), variants);
}

}  // namespace templat
