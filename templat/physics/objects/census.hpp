#pragma once

// Adds up the patches of each region. The ranks share the regions by their least sites, so that in the order of the
// ranks they form one sorted list.

#include "templat/core/trade.hpp"
#include "templat/cosmology/units.hpp"
#include "templat/physics/objects/patches.hpp"

namespace templat::detail {

struct Region {
  std::int64_t first;  ///< The least index of its sites.
  std::int64_t sites = 0;
  std::int32_t wraps = 0;
  Array<double, 3> centre{};  ///< In sites along the lattice's axes, and not yet brought back into the box.
  double radius = 0;
};

class Census {
 public:
  /// `moments` are those of Segments::moments_of, or none for equal weights. Each of the `integrands` has a value for
  /// each segment. Collective, as is `by_patch`.
  Census(const Decomposition& cut, const Segments& segments, const Patches& patches, const std::vector<double>& moments,
         const std::vector<std::vector<double>>& integrands);

  /// This rank's share, in order.
  [[nodiscard]] const std::vector<Region>& regions() const { return regions_; }
  /// The sums of the integrands over one of those.
  [[nodiscard]] std::span<const double> integrals(std::size_t region) const {
    return std::span(integrals_).subspan(region * integrands_, integrands_);
  }

  /// Takes a number for each of those regions, and returns it for each of this rank's patches.
  [[nodiscard]] std::vector<std::int64_t> by_patch(const std::vector<std::int64_t>& of_regions) const;

  /// The rank that has the region with that least site.
  static int home_of(const Decomposition& cut, std::int64_t first);

 private:
  const Decomposition& cut_;
  const Patches& patches_;
  std::size_t integrands_;
  std::vector<Region> regions_;
  std::vector<double> integrals_;
  ByRank<std::int64_t> regions_of_patches_;  ///< The positions of the regions of the patches that each rank has sent.
};

/// The bits 1, 2 and 4 for x, y and z.
int wraps_by_coordinate(const Region& region, const Geometry& geometry);

/// Appends x, y, z and the radius in comoving lengths, for sites that lie `offset` of a spacing further along each
/// axis.
void append_position(const Region& region, const Geometry& geometry, double offset, std::vector<double>& row);

}  // namespace templat::detail
