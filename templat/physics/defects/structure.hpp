#pragma once

// Sets of one quantity, whose sums over the lattice count the walls, strings or monopoles of some arrays.

#include "templat/physics/gauge/gauge_site.hpp"

namespace templat::detail {

/// x / y for |x| <= y, to 20 bits. A GPU has an instruction for that, and none for the exact one.
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION V rough_ratio(V x, V y) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<V, double>) {
    double inverse;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(y + 0x1p-1000));
    return x * inverse;
  }
#endif
  return x / y;
}

/// The angle of (x, y) in (-1/2, 1/2] turns, to within 0.012. That is enough for sums that are whole turns.
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION V rough_turns(V x, V y) {
  using T = ElementOf<V>;
  const V size = magnitude(x) + magnitude(y);
  const V turns = T(0.25) - T(0.25) * (size == 0 ? in_all_lanes<V>(1) : rough_ratio(x, size));
  return y < 0 ? -turns : turns;
}

template <typename V>
KOKKOS_FORCEINLINE_FUNCTION V nearest_whole(V turns) {
  constexpr ElementOf<V> shift = sizeof(ElementOf<V>) == sizeof(float) ? 0x1.8p23 : 0x1.8p52;
  return (turns + shift) - shift;
}

template <typename V>
KOKKOS_FORCEINLINE_FUNCTION V whole_size(V turns) {
  return nearest_whole(magnitude(turns));
}

struct OneMean {
  static constexpr int count = 1;
  static constexpr int spread = 0;
};

template <typename V>
KOKKOS_FORCEINLINE_FUNCTION V whole_below(V x) {
  const V nearest = nearest_whole(x);
  return nearest > x ? nearest - 1 : nearest;
}

/// The components of the field that forms the defects, and the U(1) fields that it is charged under.
template <typename T>
struct DefectParts {
  ArrayList<T, 3> components;
  bool has_rows;  ///< The last axis has more than one site.
  ArraySet<T> potentials;
  const T* phases = nullptr;  ///< e dx for each of them.
  int u1_fields = 0;

  /// `charged` is the position of that field among the charged ones, if it is a whole complex scalar.
  static DefectParts of(const GaugeFields& fields, const Storages& arrays, std::optional<int> charged = std::nullopt) {
    DefectParts parts{ArrayList<T, 3>::of(arrays), fields.state.grid().extents[2] > 1};
    if (!charged || fields.content.u1_fields == 0) return parts;
    parts.potentials = ArraySet<T>::of({fields.fields().begin() + fields.content.u1_array(0), fields.fields().end()});
    parts.phases = fields.phases.data<T>() + *charged * fields.content.u1_fields;
    parts.u1_fields = fields.content.u1_fields;
    return parts;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Lanes<T> next(const Site& site, int axis) const {
    return components(0, site.offset + (axis == 2 && !has_rows ? 0 : site.up[axis]));
  }
};

/// The crossings of the three links at a site, weighted for the slant of the wall (Press, Ryden and Spergel, 1989).
template <typename V>
struct Crossings {
  V crossed{};
  V squares{};
  V sizes{};

  KOKKOS_FORCEINLINE_FUNCTION void add(V walls, V difference) {
    crossed += magnitude(walls);
    squares += difference * difference;
    sizes += magnitude(difference);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V weighted() const {
    return crossed == 0 ? V{} : crossed * square_root(squares) / sizes;
  }
};

/// Links on which the field changes its sign.
template <typename T>
struct WallLinks : OneMean {
  using V = Lanes<T>;
  DefectParts<T> parts;

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 1> operator()(const Site& site) const {
    const auto side = [](V value) { return value < 0 ? in_all_lanes<V>(1) : V{}; };
    const V here = parts.components(0, site.offset);
    Crossings<V> crossings;
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      crossings.add(side(parts.next(site, axis)) - side(here), parts.next(site, axis) - here);
    return {crossings.weighted()};
  }
};

/// Links on which an angle passes from one of its vacua to another, the shorter way round.
template <typename T>
struct AngleWallLinks : OneMean {
  using V = Lanes<T>;
  DefectParts<T> parts;
  T vacua;

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 1> operator()(const Site& site) const {
    constexpr T per_turn = 0.15915494309189535;
    const auto vacuum_of = [&](V turns) { return whole_below(vacua * turns + T(0.5)); };
    const V here = per_turn * parts.components(0, site.offset);
    Crossings<V> crossings;
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const V next = per_turn * parts.next(site, axis);
      const V added_turns = whole_below(T(0.5) - (next - here));
      crossings.add(vacuum_of(next) + vacua * added_turns - vacuum_of(here), next - here + added_turns);
    }
    return {crossings.weighted()};
  }
};

/// The gauge-invariant windings of the three plaquettes at a site.
template <typename T, bool Gauged>
struct Windings : OneMean {
  using V = Lanes<T>;
  DefectParts<T> parts;

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 1> operator()(const Site& site) const {
    const Array<V, 3> each = sizes(site);
    return {each[0] + each[1] + each[2]};
  }

  /// Of the winding of the plaquette that faces each axis.
  KOKKOS_FORCEINLINE_FUNCTION Array<V, 3> sizes(const Site& site) const {
    if constexpr (!Gauged) {
      return windings(site, [&](int axis, std::int64_t from) { return turns_to(axis, site, from, field(from)); });
    } else {
      // The link's own angle only decides which way round the field turns. A rough sum tells that, unless it is close
      // to half a turn, or the field may be 0.
      decltype(V{} > V{}) is_close{};
      Array<V, 3> quick = windings(site, [&](int axis, std::int64_t from) {
        const V plain = turns_to(axis, site, from, field(from));
        const V gauged = add_scaled(per_turn, angle(axis, from), plain);
        is_close |= (magnitude(gauged - nearest_whole(gauged)) > T(0.47)) | (plain == 0);
        return plain - nearest_whole(gauged);
      });
      if (!any_lane(is_close)) return quick;
      const Array<V, 3> careful = windings(site, [&](int axis, std::int64_t from) {
        return turns_to(axis, site, from, unit_phase(angle(axis, from)) * field(from)) - per_turn * angle(axis, from);
      });
      TEMPLAT_UNROLL
      for (int k = 0; k < 3; ++k) quick[k] = is_close ? careful[k] : quick[k];
      return quick;
    }
  }

 private:
  static constexpr T per_turn = 0.15915494309189535;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Complex<V> field(std::int64_t offset) const {
    return {parts.components(0, offset), parts.components(1, offset)};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V angle(int axis, std::int64_t from) const {
    V sum = parts.phases[0] * parts.potentials(axis, from);
    for (int g = 1; g < parts.u1_fields; ++g)
      sum = add_scaled(parts.phases[g], parts.potentials(3 * g + axis, from), sum);
    return sum;
  }

  /// From the field at the far end of a link to `value`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V turns_to(int axis, const Site& site, std::int64_t from,
                                                       const Complex<V>& value) const {
    const Complex<V> product = times<daggered>(field(from + site.up[axis]), value);
    return rough_turns(product[0], product[1]);
  }

  template <typename Along>
  KOKKOS_FORCEINLINE_FUNCTION static Array<V, 3> windings(const Site& site, const Along& turns_along) {
    Array<V, 3> each;
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3;
      each[(i + 2) % 3] = whole_size((turns_along(i, site.offset) - turns_along(i, site.offset + site.up[j])) +
                                     (turns_along(j, site.offset + site.up[i]) - turns_along(j, site.offset)));
    }
    return each;
  }
};

/// The same for a field that is charged under one U(1) field. It has no loop.
template <typename T>
struct WindingsOfOneCharge : Windings<T, true> {
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Site& site) const {
    Windings<T, true> known = *this;
    known.parts.u1_fields = 1;
    return known(site);
  }
};

/// How often the field's direction covers the sphere on the surface of a cell (Berg and Luescher, 1981).
template <typename T>
struct Degrees : OneMean {
  using V = Lanes<T>;
  using Direction = Su2<V>;

  DefectParts<T> parts;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Direction direction(std::int64_t offset) const {
    const Direction phi = colour_at(parts.components, 0, offset);
    const V norm = square_root(norm_squared(phi));
    return (norm == 0 ? V{} : 1 / norm) * phi;
  }

  /// The share of the sphere in a triangle.
  KOKKOS_FORCEINLINE_FUNCTION static V share(const Direction& a, const Direction& b, const Direction& c) {
    return rough_turns(1 + dot(a, b) + dot(b, c) + dot(c, a), dot(a, c * b));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V face(std::int64_t corner, std::int64_t to_j, std::int64_t to_k) const {
    const Direction near = direction(corner);
    const Direction far = direction(corner + to_j + to_k);
    return share(near, direction(corner + to_j), far) + share(near, far, direction(corner + to_k));
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 1> operator()(const Site& site) const {
    V degree{};
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const std::int64_t to_j = site.up[(i + 1) % 3];
      const std::int64_t to_k = site.up[(i + 2) % 3];
      degree += face(site.offset + site.up[i], to_j, to_k) - face(site.offset, to_j, to_k);
    }
    return {whole_size(degree)};
  }
};

/// The comoving area of the walls, length of the strings or number of monopoles, for 1, 2 or 3 real components, from
/// the mean of that quantity. On a plane, strings are points and are counted.
inline Quantity size_from(double mean, int components, const Geometry& geometry) {
  const double total = mean * geometry.sites();
  const int extent = geometry.dimensions - components;
  const std::string unit = extent == 0 ? "1" : extent == 1 ? "1/omega_star" : "1/omega_star^2";
  if (components == 1)
    return {"size", unit, (extent == 2 ? geometry.dx * geometry.dx : std::pow(geometry.dx, extent)) * total};
  // The 2/3 corrects the staircase of an isotropic network.
  return {"size", unit, extent == 0 ? std::round(total) : 2.0 / 3 * geometry.dx * std::round(total)};
}

}  // namespace templat::detail
