#pragma once

// Sets of one quantity, whose sums over the lattice count the walls, strings or monopoles of the first arrays.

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

/// Links that a wall crosses, weighted for its slant (Press, Ryden and Spergel, 1989).
template <typename T>
struct WallLinks : OneMean {
  using V = Lanes<T>;

  GaugeState<T> state;

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 1> operator()(const Site& site) const {
    const auto side = [](V value) { return value < 0 ? in_all_lanes<V>(1) : V{}; };
    const V here = state.fields(0, site.offset);
    V crossed{};
    V squares{};
    V sizes{};
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const V next = state.fields(0, site.offset + site.up[axis]);
      crossed += magnitude(side(next) - side(here));
      squares += (next - here) * (next - here);
      sizes += magnitude(next - here);
    }
    return {crossed == 0 ? V{} : crossed * square_root(squares) / sizes};
  }
};

/// The gauge-invariant windings of the three plaquettes at a site.
template <typename T, bool Gauged>
struct Windings : OneMean {
  using V = Lanes<T>;

  GaugeState<T> state;

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 1> operator()(const Site& site) const {
    if constexpr (!Gauged) {
      return {windings(site, [&](int axis, std::int64_t from) { return turns_to(axis, site, from, field(from)); })};
    } else {
      // The link's own angle only decides which way round the field turns. A rough sum tells that, unless it is close
      // to half a turn, or the field may be 0.
      decltype(V{} > V{}) is_close{};
      const V quick = windings(site, [&](int axis, std::int64_t from) {
        const V plain = turns_to(axis, site, from, field(from));
        const V gauged = add_scaled(per_turn, angle(axis, from), plain);
        is_close |= (magnitude(gauged - nearest_whole(gauged)) > T(0.47)) | (plain == 0);
        return plain - nearest_whole(gauged);
      });
      if (!any_lane(is_close)) return {quick};
      const V careful = windings(site, [&](int axis, std::int64_t from) {
        return turns_to(axis, site, from, unit_phase(angle(axis, from)) * field(from)) - per_turn * angle(axis, from);
      });
      return {is_close ? careful : quick};
    }
  }

 private:
  static constexpr T per_turn = 0.15915494309189535;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Complex<V> field(std::int64_t offset) const {
    return state.fields.template multiplet<Algebra::complex>(0, offset);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V angle(int axis, std::int64_t from) const {
    return state.phases[0] * state.fields(2 + axis, from);
  }
  /// From the field at the far end of a link to `value`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V turns_to(int axis, const Site& site, std::int64_t from,
                                                       const Complex<V>& value) const {
    const Complex<V> product = times<daggered>(field(from + site.up[axis]), value);
    return rough_turns(product[0], product[1]);
  }

  template <typename Along>
  KOKKOS_FORCEINLINE_FUNCTION static V windings(const Site& site, const Along& turns_along) {
    V total{};
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3;
      total += whole_size((turns_along(i, site.offset) - turns_along(i, site.offset + site.up[j])) +
                          (turns_along(j, site.offset + site.up[i]) - turns_along(j, site.offset)));
    }
    return total;
  }
};

/// How often the field's direction covers the sphere on the surface of a cell (Berg and Luescher, 1981).
template <typename T>
struct Degrees : OneMean {
  using V = Lanes<T>;
  using Direction = Su2<V>;

  GaugeState<T> state;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Direction direction(std::int64_t offset) const {
    const Direction phi{V{}, state.fields(0, offset), state.fields(1, offset), state.fields(2, offset)};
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
/// the mean of that quantity.
inline Quantity structure_from(double mean, int components, const Geometry& geometry) {
  const double total = mean * geometry.sites();
  if (components == 1) return {"areaDW", "1/omega_star^2", geometry.dx * geometry.dx * total};
  if (components == 3) return {"monopoles", "1", std::round(total)};
  // The 2/3 corrects the staircase of an isotropic network. The spelling is CosmoLattice's.
  return {"winfindLengthStrings", "1/omega_star", 2.0 / 3 * geometry.dx * std::round(total)};
}

}  // namespace templat::detail
