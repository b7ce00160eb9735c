#pragma once

// Centred differences of order 2, 4 or 6, in lattice units.

#include "templat/lattice/site_sweep.hpp"

namespace templat::detail {

template <typename T>
struct Stencil {
  using V = Lanes<T>;

  SweepGrid grid;
  CentredWeights weights;
  Array<T, CentredWeights::most_radius> first{};
  Array<T, CentredWeights::most_radius> second{};

  Stencil(const SweepGrid& its_grid, int radius) : grid(its_grid), weights(centred_weights(radius)) {
    for (int r = 0; r < radius; ++r) {
      first[r] = static_cast<T>(weights.first[r]);
      second[r] = static_cast<T>(weights.second[r]);
    }
  }

  /// The offset of the site `steps` away. An axis has at least that many sites, or only one.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t at(const Site& site, int axis, int steps) const {
    if (!on_gpu && axis == 2) return site.offset + steps * grid.step(2);
    const std::int64_t there = site.index[axis] + steps;
    const std::int64_t wrapped =
        steps > 0 ? (there >= grid.extents[axis] ? -grid.wrap(axis) : 0) : (there < 0 ? grid.wrap(axis) : 0);
    return site.offset + (steps + wrapped) * grid.step(axis);
  }

  /// The same for one step ahead.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t next(const Site& site, int axis) const {
    return site.offset + (!on_gpu && axis == 2 ? grid.step(2) : site.up[axis]);
  }

  /// The same for any steps, on a lattice of three dimensions. The site knows its nearest neighbours already.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t near(const Site& site, int axis, int steps) const {
    return steps == 1    ? site.offset + site.up[axis]
           : steps == -1 ? site.offset + site.down[axis]
                         : at(site, axis, steps);
  }

  /// Of the field that value_at(axis, steps) gives around a site. The mean of the squared gradient is that of -field *
  /// laplacian.
  struct Differences {
    V laplacian{};
    V gradient_squared{};
  };
  /// `Radius` is 0 if it is known only at run time.
  template <int Radius = 0, typename ValueAt>
  KOKKOS_FORCEINLINE_FUNCTION Differences differences(V centre, const ValueAt& value_at) const {
    Differences total;
    TEMPLAT_UNROLL
    for (int r = 1; r <= (Radius > 0 ? Radius : CentredWeights::most_radius); ++r) {
      if (Radius == 0 && r > weights.radius) break;
      Differences ring;
      TEMPLAT_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const V ahead = value_at(axis, r) - centre;
        ring.laplacian += ahead + (value_at(axis, -r) - centre);
        ring.gradient_squared = multiply_add(ahead, ahead, ring.gradient_squared);
      }
      total = {add_scaled(second[r - 1], ring.laplacian, total.laplacian),
               add_scaled(second[r - 1], ring.gradient_squared, total.gradient_squared)};
    }
    return total;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Differences differences(const Site& site, const ArraySet<T>& set,
                                                                    int array) const {
    return differences(set(array, site.offset), [&](int axis, int steps) { return set(array, at(site, axis, steps)); });
  }

  /// That part of `differences` alone, for the arrays from `array` on. It is quicker for the nearest neighbours.
  template <int Count>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Array<V, Count> gradients_squared(const Site& site, const ArraySet<T>& set,
                                                                              int array = 0) const {
    Array<V, Count> all;
    TEMPLAT_UNROLL
    for (int c = 0; c < Count; ++c)
      all[c] = differences<1>(set(array + c, site.offset), [&](int axis, int /*steps*/) {
                 return set(array + c, next(site, axis));
               }).gradient_squared;
    if (weights.radius == 1) return all;
    TEMPLAT_UNROLL
    for (int c = 0; c < Count; ++c) all[c] = differences(site, set, array + c).gradient_squared;
    return all;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V slope(const Site& site, const ArraySet<T>& set, int array,
                                                    int axis) const {
    V sum{};
    TEMPLAT_UNROLL
    for (int r = 1; r <= CentredWeights::most_radius; ++r)
      if (r <= weights.radius)
        sum = add_scaled(first[r - 1], set(array, at(site, axis, r)) - set(array, at(site, axis, -r)), sum);
    return sum;
  }
};

}  // namespace templat::detail
