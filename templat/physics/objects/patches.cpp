#include "templat/physics/objects/patches.hpp"

#include <algorithm>
#include <numeric>

#include "templat/core/trade.hpp"

namespace templat::detail {
namespace {

/// Two patches that touch, by their least sites.
struct Contact {
  std::int64_t lower;
  std::int64_t upper;
  std::int64_t wrapped_axis;  ///< Along which the boundary of the box lies between them, or -1.

  auto operator<=>(const Contact&) const = default;  // NOLINT(modernize-use-nullptr): a fault of that check.
};

template <typename T>
void keep_distinct(std::vector<T>& list) {
  std::sort(list.begin(), list.end());
  list.erase(std::unique(list.begin(), list.end()), list.end());
}

/// Calls visit(i, j) for the segments of two neighbouring rows that lie side by side.
template <typename Visit>
void for_each_overlap(std::span<const Segment> lower, std::span<const Segment> upper, const Visit& visit) {
  for (std::size_t i = 0, j = 0; i < lower.size() && j < upper.size();) {
    if (lower[i].begin < upper[j].end() && upper[j].begin < lower[i].end()) visit(i, j);
    ++(lower[i].end() < upper[j].end() ? i : j);
  }
}

/// Union-find over the patches that touch. Each knows its place relative to its parent, and a root is the least.
class PatchForest {
 public:
  explicit PatchForest(const std::vector<Contact>& contacts) {
    for (const Contact& contact : contacts) firsts_.insert(firsts_.end(), {contact.lower, contact.upper});
    keep_distinct(firsts_);
    for (std::int64_t node = 0; node < std::ssize(firsts_); ++node) nodes_.push_back({node});
    for (const Contact& contact : contacts) join(contact);
  }

  [[nodiscard]] const std::vector<std::int64_t>& firsts() const { return firsts_; }

  Patch patch(std::int64_t node) {
    const Patch found = root_of(node);
    return {firsts_[found.region], found.periods, nodes_[found.region].wraps};
  }

 private:
  /// The root, and the node's place relative to it. It halves the path on its way.
  Patch root_of(std::int64_t node) {
    Patch found{node};
    while (nodes_[found.region].region != found.region) {
      Patch& own = nodes_[found.region];
      const Patch parent = nodes_[own.region];
      own.region = parent.region;
      for (int axis = 0; axis < 3; ++axis) found.periods[axis] += own.periods[axis] += parent.periods[axis];
      found.region = own.region;
    }
    return found;
  }

  void join(const Contact& contact) {
    const auto root_at = [&](std::int64_t first) {
      return root_of(std::lower_bound(firsts_.begin(), firsts_.end(), first) - firsts_.begin());
    };
    const Patch lower = root_at(contact.lower);
    const Patch upper = root_at(contact.upper);
    Patch& kept = nodes_[std::min(lower.region, upper.region)];
    Patch& joined = nodes_[std::max(lower.region, upper.region)];
    for (int axis = 0; axis < 3; ++axis) {
      // Where the upper one's root belongs, relative to the lower one's.
      const int apart = lower.periods[axis] + (axis == contact.wrapped_axis ? 1 : 0) - upper.periods[axis];
      if (&kept != &joined)
        joined.periods[axis] = lower.region < upper.region ? apart : -apart;
      else if (apart != 0)
        kept.wraps |= 1 << axis;
    }
    kept.wraps |= joined.wraps;
    joined.region = kept.region;
  }

  std::vector<std::int64_t> firsts_;
  std::vector<Patch> nodes_;  ///< Here `region` is the position of the parent.
};

class PatchFinder {
 public:
  PatchFinder(const Decomposition& cut, const Segments& segments, Joining joining)
      : cut_(cut), segments_(segments), joining_(joining) {}

  Patches find() {
    join_own_segments();
    add_contacts_along_rows();
    for (int axis = 0; axis < 2; ++axis) add_contacts_across_face(axis);
    join_patches();
    return std::move(patches_);
  }

 private:
  [[nodiscard]] bool joins_behind(const Segment& segment, int axis) const {
    return joining_ == Joining::all_neighbours || (static_cast<std::int64_t>(segment.mark) >> axis & 1) != 0;
  }

  [[nodiscard]] std::int64_t rows() const { return cut_.local[0] * cut_.local[1]; }
  [[nodiscard]] std::int64_t patch_at(std::int64_t segment) const {
    return patches_.all[patches_.of_segment[segment]].region;
  }

  /// By union-find, in which a parent always comes earlier.
  void join_own_segments() {
    const std::vector<Segment>& all = segments_.all();
    std::vector<std::int64_t>& parents = patches_.of_segment;
    parents.resize(all.size());
    std::iota(parents.begin(), parents.end(), 0);
    const auto root_of = [&](std::int64_t at) {
      while (parents[at] != at) at = parents[at] = parents[parents[at]];
      return at;
    };
    const auto join = [&](std::int64_t lower, std::int64_t upper, int axis) {
      if (!joins_behind(all[upper], axis)) return;
      const std::int64_t one = root_of(lower);
      const std::int64_t other = root_of(upper);
      parents[std::max(one, other)] = std::min(one, other);
    };
    for (std::int64_t row = 0; row < rows(); ++row) {
      const std::int64_t first = segments_.first_of_row(row);
      if (first == segments_.first_of_row(row + 1)) continue;
      for (std::int64_t at = first + 1; at < segments_.first_of_row(row + 1); ++at)
        if (all[at - 1].end() == all[at].begin) join(at - 1, at, 2);
      const auto join_row = [&](std::int64_t behind, int axis) {
        for_each_overlap(segments_.of_row(behind), segments_.of_row(row), [&](std::int64_t i, std::int64_t j) {
          join(segments_.first_of_row(behind) + i, first + j, axis);
        });
      };
      if (row % cut_.local[1] > 0) join_row(row - 1, 1);
      if (row >= cut_.local[1]) join_row(row - cut_.local[1], 0);
    }
    // Each parent has become the number of its patch by the time that its children are reached.
    for (std::int64_t at = 0; at < std::ssize(all); ++at) {
      const bool is_root = parents[at] == at;
      parents[at] = is_root ? std::ssize(patches_.all) : parents[parents[at]];
      if (is_root) patches_.all.push_back({index_of_site(cut_, first_site_of(cut_, all[at]))});
    }
  }

  void add_contacts_along_rows() {
    for (std::int64_t row = 0; row < rows() && cut_.extents[2] > 1; ++row)
      if (const std::span<const Segment> own = segments_.of_row(row);
          !own.empty() && own.front().begin == 0 && own.back().end() == cut_.extents[2] && joins_behind(own.front(), 2))
        contacts_.push_back({patch_at(segments_.first_of_row(row + 1) - 1), patch_at(segments_.first_of_row(row)), 2});
  }

  /// The last face goes to the next rank, with each segment's patch as its mark.
  void add_contacts_across_face(int axis) {
    if (cut_.extents[axis] == 1) return;
    const auto row_at = [&](std::int64_t layer, std::int64_t across) {
      return axis == 0 ? layer * cut_.local[1] + across : across * cut_.local[1] + layer;
    };
    Shape step(3, 0);
    step[axis] = 1;
    ByRank<Segment> outgoing(cut_.ranks.size());
    std::vector<Segment>& face = outgoing[cut_.neighbour(step)];
    for (std::int64_t across = 0; across < cut_.local[1 - axis]; ++across) {
      const std::int64_t row = row_at(cut_.local[axis] - 1, across);
      for (std::int64_t at = segments_.first_of_row(row); at < segments_.first_of_row(row + 1); ++at)
        face.push_back(
            {across, segments_.all()[at].begin, segments_.all()[at].length, static_cast<double>(patch_at(at))});
    }
    const std::vector<Segment> behind = trade_and_join(cut_.ranks, std::move(outgoing));
    for (auto begin = behind.begin(), end = begin; begin != behind.end(); begin = end) {
      end = std::find_if(begin, behind.end(), [&](const Segment& each) { return each.row != begin->row; });
      const std::int64_t row = row_at(0, begin->row);
      for_each_overlap({begin, end}, segments_.of_row(row), [&](std::int64_t i, std::int64_t j) {
        if (joins_behind(segments_.of_row(row)[j], axis))
          contacts_.push_back({static_cast<std::int64_t>(begin[i].mark), patch_at(segments_.first_of_row(row) + j),
                               cut_.origin[axis] == 0 ? axis : -1});
      });
    }
  }

  void join_patches() {
    struct Joined {
      std::int64_t first;
      Patch patch;
    };
    keep_distinct(contacts_);
    ByRank<Contact> to_first(cut_.ranks.size());
    to_first[0] = std::move(contacts_);
    PatchForest forest(trade_and_join(cut_.ranks, std::move(to_first)));
    ByRank<Joined> answers(cut_.ranks.size());
    for (std::int64_t node = 0; node < std::ssize(forest.firsts()); ++node)
      answers[owner_of(cut_, site_of_index(cut_, forest.firsts()[node]))].push_back(
          {forest.firsts()[node], forest.patch(node)});
    // Both lists are in the order of the patches' own least sites.
    auto own = patches_.all.begin();
    for (const Joined& answer : trade_and_join(cut_.ranks, std::move(answers))) {
      while (own->region != answer.first) ++own;
      *own++ = answer.patch;
    }
  }

  const Decomposition& cut_;
  const Segments& segments_;
  Joining joining_;
  Patches patches_;
  std::vector<Contact> contacts_;
};

}  // namespace

Patches find_patches(const Decomposition& cut, const Segments& segments, Joining joining) {
  return PatchFinder(cut, segments, joining).find();
}

}  // namespace templat::detail
