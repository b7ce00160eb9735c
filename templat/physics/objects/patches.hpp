#pragma once

// Joins segments into regions. Each rank first joins its own into patches, which cross no face of its block. Only the
// contacts between patches on those faces go to the first rank, which joins them across ranks and around the box.

#include "templat/lattice/decomposition.hpp"
#include "templat/parallel/layout.hpp"
#include "templat/physics/objects/segments.hpp"

namespace templat::detail {

/// The index of a site in the whole lattice, with axis 0 the slowest, and the other way round.
inline std::int64_t index_of_site(const Decomposition& cut, const Index<3>& site) {
  return (site[0] * cut.extents[1] + site[1]) * cut.extents[2] + site[2];
}
inline Index<3> site_of_index(const Decomposition& cut, std::int64_t index) {
  return {index / cut.extents[2] / cut.extents[1], index / cut.extents[2] % cut.extents[1], index % cut.extents[2]};
}

/// In the whole lattice.
inline Index<3> first_site_of(const Decomposition& cut, const Segment& segment) {
  return {cut.origin[0] + segment.row / cut.local[1], cut.origin[1] + segment.row % cut.local[1], segment.begin};
}

inline int owner_of(const Decomposition& cut, const Index<3>& site) {
  return static_cast<int>(cut.place_of(0, site[0]) * cut.grid[1] + cut.place_of(1, site[1]));
}

struct Patch {
  std::int64_t region;  ///< The least index of any site in its region.
  /// By how many lengths of the box to move it, so that it lies beside that site as the region connects them.
  Array<std::int32_t, 3> periods{};
  std::int32_t wraps = 0;  ///< A bit for each axis that a closed path in the region advances along.
};

struct Patches {
  std::vector<Patch> all;
  std::vector<std::int64_t> of_segment;
};

enum class Joining {
  all_neighbours,
  /// A segment is one site. It joins the site before it along each axis whose bit is set in its mark.
  by_marks
};

/// Collective.
Patches find_patches(const Decomposition& cut, const Segments& segments, Joining joining);

}  // namespace templat::detail
