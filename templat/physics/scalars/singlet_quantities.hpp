#pragma once

// What the site kernels measure of one real scalar.

#include <span>

#include "templat/cosmology/measure/quantities.hpp"
#include "templat/numerics/stencil.hpp"
#include "templat/physics/scalars/scalar_fields.hpp"

namespace templat::detail {

template <typename T>
struct SingletQuantities {
  enum { phi, pi, pi_squared, gradient_squared };
  static constexpr int count = 4;
  static constexpr int spread = 2;

  ArraySet<T> fields;
  ArraySet<T> momenta;
  Stencil<T> stencil;
  int field;
  ArraySet<T> metric;  ///< Null if it is 1.
  Array<T, CentredWeights::most_radius> forward;
  ScalarContent content;

  static SingletQuantities of(const ScalarFields& scalars, int field) {
    const Stencil<T> stencil(scalars.state.grid(), scalars.universe().geometry.radius);
    const auto forward = stencil.weights.forward();
    return {ArraySet<T>::of(scalars.fields()),
            ArraySet<T>::of(scalars.momenta()),
            stencil,
            field,
            ArraySet<T>::of(scalars.metric()),
            {T(forward[0]), T(forward[1]), T(forward[2])},
            scalars.physics.content};
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION SingletQuantities numbered(int n) const {
    SingletQuantities other = *this;
    other.field = n;
    return other;
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    fields.prefetch(field, field + 1, offset + plane);
    momenta.prefetch(field, field + 1, offset);
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, count> operator()(const Site& site) const {
    const Lanes<T> momentum = momenta(field, site.offset);
    if (metric.first != nullptr) {
      // Its own row of the sums over two fields.
      Lanes<T> weighted{};
      Lanes<T> gradients{};
      for (int other = content.begin_of_metric_row(field); other < content.end_of_metric_row(field); ++other) {
        const Lanes<T> entry = metric(content.metric_entry(field, other), site.offset);
        weighted += entry * momenta(other, site.offset);
        for (int side = 0; side < 6; ++side)
          gradients += T(0.5) * entry * difference(site, field, side / 2, side % 2 == 0 ? 1 : -1) *
                       difference(site, other, side / 2, side % 2 == 0 ? 1 : -1);
      }
      return {fields(field, site.offset), momentum, weighted * momentum, gradients};
    }
    return {fields(field, site.offset), momentum, momentum * momentum, forward_gradient_squared(site)};
  }

  /// It has the mean of the gradient energy that the evolution conserves, and unlike that one is nowhere negative.
  KOKKOS_FORCEINLINE_FUNCTION Lanes<T> forward_gradient_squared(const Site& site) const {
    Array<Lanes<T>, 3> ahead{};
    TEMPLAT_UNROLL
    for (int r = 1; r <= CentredWeights::most_radius; ++r) {
      if (r > 1 && r > stencil.weights.radius) break;
      TEMPLAT_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        ahead[axis] = add_scaled(forward[r - 1], difference(site, field, axis, r), ahead[axis]);
    }
    return multiply_add(ahead[2], ahead[2], multiply_add(ahead[1], ahead[1], ahead[0] * ahead[0]));
  }

  KOKKOS_FORCEINLINE_FUNCTION Lanes<T> difference(const Site& site, int f, int axis, int steps) const {
    const std::int64_t there = steps == 1 ? stencil.next(site, axis) : stencil.at(site, axis, steps);
    return fields(f, there) - fields(f, site.offset);
  }
  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 3> slopes(const Site& site, int f) const {
    Array<Lanes<T>, 3> all;
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      all[axis] = metric.first == nullptr ? stencil.slope(site, fields, f, axis) : difference(site, f, axis, 1);
    return all;
  }

  /// Of all fields up to this one: by centred differences, or with a metric by forward ones.
  KOKKOS_FORCEINLINE_FUNCTION void add_stress(const Site& site, const Array<T, 2>& weights,
                                              Array<Lanes<T>, tensor_parts>& stress) const {
    for (int f = 0; f <= field; ++f) {
      const Array<Lanes<T>, 3> own = slopes(site, f);
      add_outer_product(stress, weights[0], own, metric.first == nullptr ? own : lowered_slopes(site, f));
    }
  }

  /// The sum over the fields b of G_fb times their slopes.
  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 3> lowered_slopes(const Site& site, int f) const {
    Array<Lanes<T>, 3> sum{};
    for (int other = content.begin_of_metric_row(f); other < content.end_of_metric_row(f); ++other) {
      const Array<Lanes<T>, 3> its_own = slopes(site, other);
      TEMPLAT_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        sum[axis] += metric(content.metric_entry(f, other), site.offset) * its_own[axis];
    }
    return sum;
  }
};

/// The same for one of a few canonical scalars with the nearest-neighbour stencil. It has no loop or branch.
template <typename T, int Index>
struct NearestSinglet : SingletQuantities<T> {
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Site& site) const {
    SingletQuantities<T> known = this->numbered(Index);
    known.metric = {};
    known.stencil.weights.radius = 1;
    return known(site);
  }
};

/// A tuple of the first `Count` of those.
template <typename T, int Count>
auto nearest_singlets([[maybe_unused]] const ScalarFields& scalars) {
  return [&]<int... Index>(std::integer_sequence<int, Index...> /*all*/) {
    return std::tuple<NearestSinglet<T, Index>...>(
        NearestSinglet<T, Index>{SingletQuantities<T>::of(scalars, Index)}...);
  }
  (std::make_integer_sequence<int, Count>());
}

/// Those of all real scalars.
template <typename T>
Several<SingletQuantities<T>> all_singlets(const ScalarFields& scalars) {
  return {SingletQuantities<T>::of(scalars, 0), scalars.physics.content.singlets};
}

/// From the moments of `count` scalars, and after them those of the terms of the potential, which are multiplied by
/// `stretch`.
inline SingletMoments singlet_moments(const SetMoments& sets, int count, double stretch) {
  using Quantities = SingletQuantities<double>;
  SingletMoments all;
  for (const std::vector<Moments>& own : std::span(sets).first(count))
    all.fields.push_back({own[Quantities::phi], own[Quantities::pi], own[Quantities::gradient_squared].mean,
                          own[Quantities::pi_squared].mean});
  for (const Moments& term : sets[count]) all.terms.push_back(stretch * term.mean);
  return all;
}

}  // namespace templat::detail
