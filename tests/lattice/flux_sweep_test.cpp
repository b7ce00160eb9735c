// The launchers of a conservation law, with a linear law whose result field expressions can state.

#include "templat/lattice/flux_sweep.hpp"

#include "support.hpp"
#include "templat/lattice/random.hpp"

namespace templat::test {
namespace {

using namespace detail;

/// Its faces read all five sites, each with its own weight, and its flux differs from axis to axis.
template <typename T>
struct SkewLaw {
  static constexpr int conserved = 1, given = 1, primitives = 1, counts = 2, sums = 1;
  T factor = 0.5;

  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION Array<V, 1> recover(const Array<V, 2>& values, Array<V, 2>& counted) const {
    counted[0] += 1;
    return {values[0] + values[1]};
  }
  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION Faces<V, 1> reconstruct(const Array<Array<V, 1>, 5>& q, Array<V, 2>& counted) const {
    counted[1] += 1;
    return {{q[1][0] + 3 * q[4][0]}, {2 * q[0][0] + q[2][0] - q[3][0]}};
  }
  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION Array<V, 1> flux(int axis, const Array<V, 1>& below, const Array<V, 1>& above) const {
    return {T(1 + axis) * below[0] + above[0]};
  }
  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION Array<V, 1> source(const Array<V, 1>& q) const {
    return q;
  }
  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION Array<V, 1> terms(const Array<V, 1>& u, const Array<V, 1>& /*q*/) const {
    return u;
  }
};

/// Small whole numbers, with which all of the arithmetic is exact.
struct WholeNumbers {
  RandomStream stream;
  KOKKOS_INLINE_FUNCTION double operator()(const Index<3>& site) const {
    return std::floor(64 * stream.uniform(site)[0]);
  }
};

template <bool Marches>
void check_skew_law(const Index<3>& extents, const std::string& pin) {
  using T = float;
  const Lattice<3> lattice(extents);
  const auto noise = [&](const char* name) {
    Field<T, 3> field(lattice, flux_reach);
    field = site_function<double>(lattice, WholeNumbers{{"seed", name}});
    return field;
  };
  const Field<T, 3> u = noise("u");
  const Field<T, 3> given = noise("given");
  Field<T, 3> next = noise("next");
  Field<T, 3> q = u;
  q += given;
  Field<T, 3> expected = u;
  expected += 0.25 * (u - next) + 2 * q;
  int axes = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (extents[axis] == 1) continue;
    ++axes;
    const auto at = [&](int steps) { return shift(q, axis, steps); };
    Field<T, 3> flux(lattice);
    flux = (1 + axis) * (2 * at(-2) + at(0) - at(1)) + at(0) + 3 * at(3);
    expected -= backward_difference(flux, axis);
  }

  pin_tuning("skew", pin);
  const std::vector<double> totals =
      sweep_fluxes<T, Marches>("skew", SkewLaw<T>{}, {{u.storage(), given.storage()}, {next.storage()}, 0.25, 2, true});
  pin_tuning("skew", "");
  const auto sites = static_cast<double>(lattice.sites());
  CHECK_MESSAGE(max_abs(next - expected) == 0, concat(pin, " on ", extents[0], "x", extents[1], "x", extents[2]));
  CHECK(totals == std::vector{sites, axes * sites, sum(u)});
}

TEST_CASE("every tile of both launchers takes a conservation law's pass, and counts each site once") {
  for (const Index<3>& extents : {Index<3>{13, 19, 35}, {12, 12, 3}, {37, 1, 131}, {41, 1, 1}, {1025, 1, 1}}) {
    const SweepGrid grid = grid_of(*Field<float, 3>(Lattice<3>(extents)).storage());
    for (const std::string& tile : flux_tiles(grid, true).labels()) check_skew_law<true>(extents, "tile=" + tile);
    if constexpr (!on_gpu)
      for (const std::string& rows : flux_tiles(grid, false).labels()) check_skew_law<on_gpu>(extents, "rows=" + rows);
  }
}

}  // namespace
}  // namespace templat::test
