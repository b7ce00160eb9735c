#include "templat/physics/objects/lineage.hpp"

#include <algorithm>
#include <numeric>

namespace templat::detail {
namespace {

struct Overlap {
  std::int64_t region;
  std::int64_t earlier_id;
  std::int64_t sites;

  auto operator<=>(const Overlap&) const = default;  // NOLINT(modernize-use-nullptr): a fault of that check.
};

/// Sorts them, and adds up those of the same two objects.
void merge_overlaps(std::vector<Overlap>& overlaps) {
  std::sort(overlaps.begin(), overlaps.end());
  std::vector<Overlap> merged;
  for (const Overlap& each : overlaps) {
    if (!merged.empty() && merged.back().region == each.region && merged.back().earlier_id == each.earlier_id)
      merged.back().sites += each.sites;
    else
      merged.push_back(each);
  }
  overlaps = std::move(merged);
}

/// For each of this rank's regions, the earlier object that shares most sites with it, and among those the first.
std::vector<Overlap> largest_overlaps(const Decomposition& cut, const Segments& segments, const Patches& patches,
                                      const Census& census) {
  ByRank<Overlap> outgoing(cut.ranks.size());
  for (std::size_t s = 0; s < segments.all().size(); ++s) {
    const Segment& segment = segments.all()[s];
    const std::int64_t region = patches.all[patches.of_segment[s]].region;
    if (segment.mark > 0)
      outgoing[Census::home_of(cut, region)].push_back(
          {region, static_cast<std::int64_t>(segment.mark), segment.length});
  }
  for (std::vector<Overlap>& list : outgoing) merge_overlaps(list);
  std::vector<Overlap> overlaps = trade_and_join(cut.ranks, std::move(outgoing));
  merge_overlaps(overlaps);
  std::vector<Overlap> largest;
  auto next = overlaps.begin();
  for (const Region& region : census.regions()) {
    Overlap& best = largest.emplace_back(Overlap{region.first, 0, 0});
    for (; next != overlaps.end() && next->region == region.first; ++next)
      if (next->sites > best.sites) best = *next;
  }
  return largest;
}

/// The claims of those children that keep their parent's id, in order. One rank judges all claims to an id.
std::vector<Overlap> heirs_among(const Decomposition& cut, const std::vector<Overlap>& claims) {
  ByRank<Overlap> outgoing(cut.ranks.size());
  for (const Overlap& claim : claims)
    if (claim.earlier_id > 0) outgoing[claim.earlier_id % cut.ranks.size()].push_back(claim);
  std::vector<Overlap> judged = trade_and_join(cut.ranks, std::move(outgoing));
  std::sort(judged.begin(), judged.end(), [](const Overlap& one, const Overlap& other) {
    return std::tie(one.earlier_id, other.sites, one.region) < std::tie(other.earlier_id, one.sites, other.region);
  });
  ByRank<Overlap> winners(cut.ranks.size());
  for (std::size_t i = 0; i < judged.size(); ++i)
    if (i == 0 || judged[i].earlier_id != judged[i - 1].earlier_id)
      winners[Census::home_of(cut, judged[i].region)].push_back(judged[i]);
  std::vector<Overlap> heirs = trade_and_join(cut.ranks, std::move(winners));
  std::sort(heirs.begin(), heirs.end());
  return heirs;
}

/// For each position along an axis of the old lattice, those of the new one that are nearest to it.
std::vector<std::vector<std::int64_t>> nearest_to_each(std::int64_t old_extent, std::int64_t new_extent) {
  std::vector<std::vector<std::int64_t>> nearest(old_extent);
  for (std::int64_t n = 0; n < new_extent; ++n)
    nearest[(2 * n * old_extent + new_extent) / (2 * new_extent) % old_extent].push_back(n);
  return nearest;
}

}  // namespace

Lineage find_lineage(const Decomposition& cut, const Segments& segments, const Patches& patches, const Census& census,
                     std::int64_t least_sites, std::int64_t& last_id) {
  const std::vector<Region>& regions = census.regions();
  std::vector<Overlap> claims = largest_overlaps(cut, segments, patches, census);
  Lineage lineage{std::vector<std::int64_t>(regions.size()), std::vector<std::int64_t>(regions.size())};
  for (std::size_t r = 0; r < regions.size(); ++r) {
    if (regions[r].sites < least_sites) claims[r].earlier_id = 0;
    lineage.parents[r] = claims[r].earlier_id;
  }
  const std::vector<Overlap> heirs = heirs_among(cut, claims);
  std::vector<std::size_t> newcomers;
  auto heir = heirs.begin();
  for (std::size_t r = 0; r < regions.size(); ++r) {
    if (heir != heirs.end() && heir->region == regions[r].first)
      lineage.ids[r] = heir++->earlier_id;
    else if (regions[r].sites >= least_sites)
      newcomers.push_back(r);
  }
  const std::vector<std::int64_t> counts = from_all_ranks(cut.ranks, std::ssize(newcomers));
  std::int64_t id = std::accumulate(counts.begin(), counts.begin() + cut.ranks.rank(), last_id);
  for (const std::size_t r : newcomers) lineage.ids[r] = ++id;
  last_id = std::accumulate(counts.begin(), counts.end(), last_id);
  return lineage;
}

void move_ids(const Decomposition& old_cut, const Block& old_ids, const Decomposition& new_cut, const Block& new_ids) {
  std::array<std::vector<std::vector<std::int64_t>>, 3> nearest;
  for (int axis = 0; axis < 3; ++axis) nearest.at(axis) = nearest_to_each(old_cut.extents[axis], new_cut.extents[axis]);
  // On their way, the rows count through the whole lattice.
  ByRank<Segment> outgoing(new_cut.ranks.size());
  const Segments old_segments(old_ids, old_ids, true);
  for (const Segment& segment : old_segments.all()) {
    const Index<3> site = first_site_of(old_cut, segment);
    std::vector<Segment> along_row;
    for (std::int32_t x = segment.begin; x < segment.end(); ++x)
      for (const std::int64_t z : nearest[2][x]) {
        if (along_row.empty() || along_row.back().end() != z)
          along_row.push_back({0, static_cast<std::int32_t>(z), 0, segment.mark});
        ++along_row.back().length;
      }
    for (const std::int64_t i : nearest[0][site[0]])
      for (const std::int64_t j : nearest[1][site[1]])
        for (const Segment& part : along_row)
          outgoing[owner_of(new_cut, {i, j, 0})].push_back(
              {i * new_cut.extents[1] + j, part.begin, part.length, part.mark});
  }
  std::vector<Segment> arrived = trade_and_join(new_cut.ranks, std::move(outgoing));
  std::vector<double> ids;
  ids.reserve(arrived.size());
  for (Segment& segment : arrived) {
    segment.row = (segment.row / new_cut.extents[1] - new_cut.origin[0]) * new_cut.local[1] +
                  segment.row % new_cut.extents[1] - new_cut.origin[1];
    ids.push_back(segment.mark);
  }
  Segments(std::move(arrived)).paint(ids, new_ids);
}

}  // namespace templat::detail
