#pragma once

// The covariant differences and field strengths at a site, in lattice units.

#include "templat/cosmology/stepping/momentum_step.hpp"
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
template <typename T, int Count>
KOKKOS_FORCEINLINE_FUNCTION Su2<Lanes<T>> colour_at(const ArrayList<T, Count>& arrays, int first, std::int64_t offset) {
  return {Lanes<T>{}, arrays(first, offset), arrays(first + 1, offset), arrays(first + 2, offset)};
}

/// Its functions take the content, so that a kernel which knows it at compile time loses every loop and branch.
template <typename T>
struct GaugeState {
  using V = Lanes<T>;

  ArraySet<T> fields;
  ArraySet<T> momenta;
  const T* phases;

  explicit GaugeState(const GaugeFields& state)
      : fields(ArraySet<T>::of(state.fields())),
        momenta(ArraySet<T>::of(state.momenta())),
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
    const int first = content.link_momentum_array(axis);
    return {V{}, momenta(first, offset), momenta(first + 1, offset), momenta(first + 2, offset)};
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

  /// Q_ij with (i, j, k) cyclic.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Su2<V> plaquette(const GaugeContent& content, int k,
                                                             const Site& site) const {
    const int i = (k + 1) % 3;
    const int j = (k + 2) % 3;
    return times<as_is, daggered>(link(content, i, site.offset) * link(content, j, site.offset + site.up[i]),
                                  link(content, j, site.offset) * link(content, i, site.offset + site.up[j]));
  }
};

}  // namespace templat::detail
