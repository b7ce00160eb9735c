#pragma once

// The covariant differences and field strengths at a site, in lattice units.

#include "templat/cosmology/stepping/momentum_step.hpp"
#include "templat/physics/gauge/gauge_fields.hpp"

namespace templat::detail {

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

  /// For each axis: charged field `k` at the next site, or the one before, carried to this one, minus its value here.
  template <Algebra Which, bool Forward = true>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Array<Multiplet<Which, V>, 3> differences(const GaugeContent& content,
                                                                                      int k, const Site& site) const {
    Array<std::int64_t, 3> at_link;
    Array<V, 3> angles{};
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 3; ++axis) at_link[axis] = site.offset + (Forward ? 0 : site.down[axis]);
    for (int g = 0; g < content.u1_fields; ++g) {
      TEMPLAT_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        angles[axis] = add_scaled(phase(content, k, g), fields(content.u1_array(g, axis), at_link[axis]), angles[axis]);
    }
    const auto turns = sines_and_cosines(angles);
    const auto here = fields.template multiplet<Which>(content.charged_array(k), site.offset);
    Array<Multiplet<Which, V>, 3> result;
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      auto carried = fields.template multiplet<Which>(content.charged_array(k),
                                                      site.offset + (Forward ? site.up[axis] : site.down[axis]));
      if constexpr (Which == Algebra::doublet)
        if (content.su2_fields > 0)
          carried = times<(Forward ? as_is : daggered)>(link(content, axis, at_link[axis]), carried);
      if (content.u1_fields > 0)
        carried = times<(Forward ? daggered : as_is)>(Complex<V>{turns[axis].cosine, turns[axis].sine}, carried);
      result[axis] = carried - here;
    }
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
