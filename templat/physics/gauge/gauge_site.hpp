#pragma once

// The covariant differences and field strengths at a site, in lattice units.

#include "templat/cosmology/stepping/momentum_step.hpp"
#include "templat/parallel/lane_functions.hpp"
#include "templat/physics/gauge/gauge_fields.hpp"

namespace templat::detail {

/// The element of the SU(2) algebra whose three parts start at `first`.
template <typename V, int Count>
KOKKOS_FORCEINLINE_FUNCTION Su2<V> algebra_at(const Array<V, Count>& parts, int first) {
  return {V{}, parts[first], parts[first + 1], parts[first + 2]};
}

/// An element of the algebra at the far end of a link, carried to its near end, or with `daggered` the other way.
template <int Direction = as_is, typename V>
KOKKOS_FORCEINLINE_FUNCTION Su2<V> carried_over(const Su2<V>& link, const Su2<V>& colour) {
  return times<as_is, -Direction>(times<Direction>(link, colour), link);
}

/// The element of the algebra whose three parts are the arrays from `first` on.
template <typename Arrays>
KOKKOS_FORCEINLINE_FUNCTION auto colour_at(const Arrays& arrays, int first, std::int64_t offset) {
  using V = decltype(arrays(first, offset));
  return Su2<V>{V{}, arrays(first, offset), arrays(first + 1, offset), arrays(first + 2, offset)};
}

/// The site with its neighbours along `axis` in place of those along axis 0. An index that only the run knows would
/// keep the site out of a GPU's registers.
KOKKOS_FORCEINLINE_FUNCTION Site with_first_axis(int axis, Site site) {
  site.up[0] = axis == 0 ? site.up[0] : axis == 1 ? site.up[1] : site.up[2];
  site.down[0] = axis == 0 ? site.down[0] : axis == 1 ? site.down[1] : site.down[2];
  return site;
}

template <typename V, typename Component>
KOKKOS_FORCEINLINE_FUNCTION Array<Component, 3> times_each(V factor, const Array<Component, 3>& vector) {
  return {factor * vector[0], factor * vector[1], factor * vector[2]};
}

/// Its functions take the content, so that a kernel which knows it at compile time loses every loop and branch.
template <typename T>
struct GaugeState {
  using V = Lanes<T>;

  ArraySet<T> fields;
  ArraySet<T> momenta;
  ArraySet<T> derived;
  const T* phases;

  explicit GaugeState(const GaugeFields& state)
      : fields(ArraySet<T>::of(state.fields())),
        momenta(ArraySet<T>::of(state.momenta())),
        derived(ArraySet<T>::of(state.group.scratch)),
        phases(state.phases.data<T>()) {}

  /// e dx
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T phase(const GaugeContent& content, int charged, int u1_field) const {
    return phases[charged * content.u1_fields + u1_field];
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Su2<V> link(const GaugeContent& content, int axis,
                                                        std::int64_t offset) const {
    return fields.template multiplet<Algebra::su2>(content.link_array(axis), offset);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Su2<V> link_momentum(const GaugeContent& content, int axis,
                                                                 std::int64_t offset) const {
    return colour_at(momenta, content.link_momentum_array(axis), offset);
  }
  /// The same without the term of an axion.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Su2<V> kinetic_momentum(const GaugeContent& content, int axis,
                                                                    std::int64_t offset) const {
    return content.su2_axions > 0 ? colour_at(derived, content.kinetic_momentum_array(axis), offset)
                                  : link_momentum(content, axis, offset);
  }

  // The next five are of the link that leaves the site along `axis`, or of the one `behind` it.

  /// The mean of a coupling over its ends.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V on_link(int coupling, int axis, const Site& site,
                                                      bool behind = false) const {
    return T(0.5) * (derived(coupling, site.offset) +
                     derived(coupling, site.offset + (behind ? site.down[axis] : site.up[axis])));
  }
  /// A value over the kinetic function of a gauge field, if that has one.
  template <typename Value>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Value over_function(const GaugeContent& content, int field,
                                                                const Value& value, int axis, const Site& site,
                                                                bool behind = false) const {
    if (!content.with_function.has(field)) return value;
    return reciprocal(on_link(content.function_of(field), axis, site, behind)) * value;
  }
  /// a^(1 - alpha) A'
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V u1_velocity(const GaugeContent& content, int field, int axis,
                                                          const Site& site, bool behind = false) const {
    return over_function(content, field,
                         momenta(content.u1_array(field, axis), site.offset + (behind ? site.down[axis] : 0)), axis,
                         site, behind);
  }
  /// What turns a link of SU(2).
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Su2<V> link_velocity(const GaugeContent& content, int axis,
                                                                 const Site& site, bool behind = false) const {
    return over_function(content, content.su2(),
                         kinetic_momentum(content, axis, site.offset + (behind ? site.down[axis] : 0)), axis, site,
                         behind);
  }
  /// A - grad theta
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V massive_potential(const GaugeContent& content, int field, int axis,
                                                                const Site& site, T per_length,
                                                                bool behind = false) const {
    const std::int64_t from = site.offset + (behind ? site.down[axis] : 0);
    const std::int64_t to = site.offset + (behind ? 0 : site.up[axis]);
    const int theta = content.theta_array(field);
    return add_scaled(per_length, fields(theta, from) - fields(theta, to), fields(content.u1_array(field, axis), from));
  }

  /// A value times the mean of a gauge field's kinetic function, if it has one, over the corners of a plaquette. That
  /// faces `k`, and lies as for `magnetic`.
  template <typename Value>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Value times_function(const GaugeContent& content, int field,
                                                                 const Value& value, int k, const Site& site,
                                                                 bool back_i = false, bool back_j = false) const {
    if (!content.with_function.has(field)) return value;
    const auto at = [&](std::int64_t step) { return derived(content.function_of(field), site.offset + step); };
    const std::int64_t to_i = back_i ? site.down[(k + 1) % 3] : site.up[(k + 1) % 3];
    const std::int64_t to_j = back_j ? site.down[(k + 2) % 3] : site.up[(k + 2) % 3];
    // The order of the sum is the same from each corner, which keeps the Gauss law to rounding.
    return (T(0.25) * ((at(0) + at(to_i + to_j)) + (at(to_i) + at(to_j)))) * value;
  }

  /// Charged field `k` at the next site along `axis`, or the one before, carried to this one, minus its value here.
  /// `turn` is the U(1) phase of the link between them.
  template <Algebra Which, bool Forward = true>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Multiplet<Which, V> difference(const GaugeContent& content, int k,
                                                                           const Site& site, int axis,
                                                                           const Complex<V>& turn) const {
    const std::int64_t there = site.offset + (Forward ? site.up[axis] : site.down[axis]);
    auto carried = fields.template multiplet<Which>(content.charged_array(k), there);
    if constexpr (Which == Algebra::doublet)
      if (content.su2_fields > 0)
        carried = times<(Forward ? as_is : daggered)>(link(content, axis, Forward ? site.offset : there), carried);
    if (content.u1_fields > 0) carried = times<(Forward ? daggered : as_is)>(turn, carried);
    return carried - fields.template multiplet<Which>(content.charged_array(k), site.offset);
  }

  /// The forward ones along all axes.
  template <Algebra Which>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Array<Multiplet<Which, V>, 3> differences(const GaugeContent& content,
                                                                                      int k, const Site& site) const {
    Array<V, 3> angles{};
    for (int g = 0; g < content.u1_fields; ++g) {
      TEMPLAT_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        angles[axis] = add_scaled(phase(content, k, g), fields(content.u1_array(g, axis), site.offset), angles[axis]);
    }
    const auto turns = sines_and_cosines(angles);
    Array<Multiplet<Which, V>, 3> result;
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      result[axis] = difference<Which>(content, k, site, axis, {turns[axis].cosine, turns[axis].sine});
    return result;
  }

  /// F_ij of the U(1) field whose arrays start at `first`, on the plaquette from `corner` that `to_i` and `to_j` span.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V curl(int first, int i, int j, std::int64_t corner, std::int64_t to_i,
                                                   std::int64_t to_j) const {
    return (fields(first + j, corner + to_i) - fields(first + j, corner)) -
           (fields(first + i, corner + to_j) - fields(first + i, corner));
  }
  /// B_k at the site, or one site back along either of the other axes.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V magnetic(int first, int k, const Site& site, bool back_i = false,
                                                       bool back_j = false) const {
    const int i = (k + 1) % 3;
    const int j = (k + 2) % 3;
    return curl(first, i, j, site.offset + (back_i ? site.down[i] : 0) + (back_j ? site.down[j] : 0),
                back_i ? -site.down[i] : site.up[i], back_j ? -site.down[j] : site.up[j]);
  }

  /// The mean of B_i over the four plaquettes that meet at `centre`, which is the site or one next to it along i.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V centred_magnetic(int first, int i, const Site& site,
                                                               std::int64_t centre) const {
    const int j = (i + 1) % 3;
    const int k = (i + 2) % 3;
    const auto across = [&](int along, int over) {
      const std::int64_t behind = centre + site.down[along];
      return (fields(first + along, centre + site.up[over]) - fields(first + along, centre + site.down[over])) +
             (fields(first + along, behind + site.up[over]) - fields(first + along, behind + site.down[over]));
    };
    return T(0.25) * (across(k, j) - across(j, k));
  }
  /// The mean of the momenta on the two links along `axis` that meet at `centre`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V centred_momentum(int first, int axis, const Site& site,
                                                               std::int64_t centre) const {
    return T(0.5) * (momenta(first + axis, centre) + momenta(first + axis, centre + site.down[axis]));
  }

  /// Q_ij with (i, j, k) cyclic, which lies as for `magnetic`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Su2<V> plaquette(const GaugeContent& content, int k, const Site& site,
                                                             bool back_i = false, bool back_j = false) const {
    const int i = (k + 1) % 3;
    const int j = (k + 2) % 3;
    const std::int64_t corner = site.offset + (back_i ? site.down[i] : 0) + (back_j ? site.down[j] : 0);
    return times<as_is, daggered>(
        link(content, i, corner) * link(content, j, corner + (back_i ? -site.down[i] : site.up[i])),
        link(content, j, corner) * link(content, i, corner + (back_j ? -site.down[j] : site.up[j])));
  }
};

}  // namespace templat::detail
