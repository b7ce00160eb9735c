#include "templat/physics/objects/census.hpp"

#include "templat/physics/objects/binned_sum.hpp"

namespace templat::detail {
namespace {

/// The sums of w, w x, w y, w z and w r^2 come before those of the integrands. The positions count from the least site
/// of the region, and so do not depend on the ranks.
enum ShapeSum { weight_sum, position_sums, square_sum = position_sums + 3, shape_sums };

struct PatchHead {
  std::int64_t region;
  std::int64_t sites;
  std::int64_t wraps;
};

/// `along` holds the segment's sums of w, w s and w s^2.
void add_shape(const Index<3>& start, const Array<double, 3>& along, BinnedSum* sums) {
  const auto at = [&](int axis) { return static_cast<double>(start[axis]); };
  sums[weight_sum].add(along[0]);
  for (int axis = 0; axis < 3; ++axis) sums[position_sums + axis].add(along[0] * at(axis) + (axis == 2 ? along[1] : 0));
  sums[square_sum].add(along[0] * (at(0) * at(0) + at(1) * at(1) + at(2) * at(2)) + 2 * at(2) * along[1] + along[2]);
}

void set_shape(Region& region, const Index<3>& first_site, const std::vector<BinnedSum>& sums) {
  const double weight = region.wraps == 0 ? sums[weight_sum].value() : NAN;
  double spread = sums[square_sum].value() / weight;
  for (int axis = 0; axis < 3; ++axis) {
    const double offset = sums[position_sums + axis].value() / weight;
    region.centre[axis] = static_cast<double>(first_site[axis]) + offset;
    spread -= offset * offset;
  }
  region.radius = std::sqrt(spread < 0 ? 0 : spread);
}

}  // namespace

int Census::home_of(const Decomposition& cut, std::int64_t first) {
  return static_cast<int>(first / divide_up(product(cut.extents), cut.ranks.size()));
}

Census::Census(const Decomposition& cut, const Segments& segments, const Patches& patches,
               const std::vector<double>& moments, const std::vector<std::vector<double>>& integrands)
    : cut_(cut), patches_(patches), integrands_(integrands.size()) {
  const std::size_t width = shape_sums + integrands.size();
  ByRank<PatchHead> heads(cut.ranks.size());
  ByRank<BinnedSum> sums(cut.ranks.size());
  std::vector<std::size_t> places(patches.all.size());
  for (std::size_t p = 0; p < patches.all.size(); ++p) {
    std::vector<PatchHead>& list = heads[home_of(cut, patches.all[p].region)];
    places[p] = list.size();
    list.push_back({patches.all[p].region, 0, patches.all[p].wraps});
  }
  for (int rank = 0; rank < cut.ranks.size(); ++rank) sums[rank].resize(heads[rank].size() * width);

  for (std::size_t s = 0; s < segments.all().size(); ++s) {
    const Segment& segment = segments.all()[s];
    const Patch& patch = patches.all[patches.of_segment[s]];
    const int home = home_of(cut, patch.region);
    const std::size_t place = places[patches.of_segment[s]];
    heads[home][place].sites += segment.length;
    BinnedSum* const own = &sums[home][place * width];
    for (std::size_t k = 0; k < integrands.size(); ++k) own[shape_sums + k].add(integrands[k][s]);
    if (patch.wraps != 0) continue;
    Index<3> start = first_site_of(cut, segment);
    const Index<3> origin = site_of_index(cut, patch.region);
    for (int axis = 0; axis < 3; ++axis) start[axis] += patch.periods[axis] * cut.extents[axis] - origin[axis];
    const double n = segment.length;
    add_shape(start,
              moments.empty() ? Array<double, 3>{n, n * (n - 1) / 2, n * (n - 1) * (2 * n - 1) / 6}
                              : Array<double, 3>{moments[3 * s], moments[3 * s + 1], moments[3 * s + 2]},
              own);
  }
  heads = trade(cut.ranks, std::move(heads));
  sums = trade(cut.ranks, std::move(sums));

  std::vector<std::tuple<std::int64_t, int, std::size_t>> arrived;  // The region, the rank and the place in its list.
  regions_of_patches_.resize(cut.ranks.size());
  for (int rank = 0; rank < cut.ranks.size(); ++rank) {
    regions_of_patches_[rank].resize(heads[rank].size());
    for (std::size_t place = 0; place < heads[rank].size(); ++place)
      arrived.emplace_back(heads[rank][place].region, rank, place);
  }
  std::sort(arrived.begin(), arrived.end());
  std::vector<BinnedSum> totals;
  for (auto next = arrived.begin(); next != arrived.end();) {
    Region region{std::get<0>(*next)};
    totals.assign(width, {});
    for (; next != arrived.end() && std::get<0>(*next) == region.first; ++next) {
      const auto [first, rank, place] = *next;
      region.sites += heads[rank][place].sites;
      region.wraps = static_cast<std::int32_t>(heads[rank][place].wraps);
      for (std::size_t k = 0; k < width; ++k) totals[k].add(sums[rank][place * width + k]);
      regions_of_patches_[rank][place] = std::ssize(regions_);
    }
    set_shape(region, site_of_index(cut, region.first), totals);
    regions_.push_back(region);
    for (std::size_t k = shape_sums; k < width; ++k) integrals_.push_back(totals[k].value());
  }
}

std::vector<std::int64_t> Census::by_patch(const std::vector<std::int64_t>& of_regions) const {
  ByRank<std::int64_t> answers = regions_of_patches_;
  for (std::vector<std::int64_t>& list : answers)
    for (std::int64_t& entry : list) entry = of_regions[entry];
  answers = trade(cut_.ranks, std::move(answers));
  std::vector<std::size_t> taken(answers.size());
  std::vector<std::int64_t> values;
  values.reserve(patches_.all.size());
  for (const Patch& patch : patches_.all) {
    const int home = home_of(cut_, patch.region);
    values.push_back(answers[home][taken[home]++]);
  }
  return values;
}

int wraps_by_coordinate(const Region& region, const Geometry& geometry) {
  int bits = 0;
  for (int d = 0; d < geometry.dimensions; ++d) bits |= (region.wraps >> geometry.axis_of(d) & 1) << d;
  return bits;
}

void append_position(const Region& region, const Geometry& geometry, double offset, std::vector<double>& row) {
  const auto side = static_cast<double>(geometry.side);
  for (int d = 0; d < 3; ++d) {
    const double position = d < geometry.dimensions ? region.centre[geometry.axis_of(d)] + offset : 0;
    const double inside = position - side * std::floor(position / side);
    // Rounding must not move a centre on the boundary to its far side. A NaN gets one sign, for the text.
    row.push_back(std::isnan(inside) ? NAN : inside > side * (1 - 1e-14) ? 0 : inside * geometry.dx);
  }
  row.push_back(std::isnan(region.radius) ? NAN : region.radius * geometry.dx);
}

}  // namespace templat::detail
