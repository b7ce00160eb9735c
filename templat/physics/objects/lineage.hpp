#pragma once

// Follows objects in time, by the sites that they share with those of the catalogue before. Everything is collective.

#include "templat/physics/objects/census.hpp"

namespace templat::detail {

/// For each region of a census. Both are 0 for one that is dropped.
struct Lineage {
  std::vector<std::int64_t> ids;
  std::vector<std::int64_t> parents;
};

/// The marks of the segments are the earlier ids. A parent passes its id to the child that shares most sites with it.
/// The other objects take those after `last_id`, which moves on.
Lineage find_lineage(const Decomposition& cut, const Segments& segments, const Patches& patches, const Census& census,
                     std::int64_t least_sites, std::int64_t& last_id);

/// Gives each site of another lattice in the same box the id of the nearest old site.
void move_ids(const Decomposition& old_cut, const Block& old_ids, const Decomposition& new_cut, const Block& new_ids);

}  // namespace templat::detail
