#include "templat/physics/topology/topological_numbers.hpp"

#include "templat/cosmology/measure/quantities.hpp"
#include "templat/parallel/site_sums.hpp"
#include "templat/physics/gauge/clovers.hpp"
#include "templat/physics/gauge/gauge_site.hpp"

namespace templat::detail {
namespace {

/// 2 p . clover, and the same with the covariant Laplacian of the clover.
template <typename T>
struct ChernSimonsTerms {
  using V = Lanes<T>;
  static constexpr int count = 2;
  static constexpr int spread = 0;
  GaugeState<T> state;
  GaugeContent content;
  ArrayList<T, 9> clovers;

  KOKKOS_FORCEINLINE_FUNCTION Array<V, count> operator()(const Site& site) const {
    const std::int64_t n = site.offset;
    Array<Su2<V>, 3> momenta;
    Array<V, count> values{};
    TEMPLAT_UNROLL
    for (int k = 0; k < 3; ++k) {
      const std::int64_t behind = n + site.down[k];
      momenta[k] = state.link_velocity(content, k, site) +
                   carried_over<daggered>(state.link(content, k, behind), state.link_velocity(content, k, site, true));
      values[0] += dot(momenta[k], colour_at(clovers, 3 * k, n));
    }
    values[1] = -6 * values[0];
    TEMPLAT_UNROLL
    for (int j = 0; j < 3; ++j) {
      const Su2<V> ahead = state.link(content, j, n);
      const Su2<V> behind = state.link(content, j, n + site.down[j]);
      TEMPLAT_UNROLL
      for (int k = 0; k < 3; ++k)
        values[1] += dot(momenta[k], carried_over(ahead, colour_at(clovers, 3 * k, n + site.up[j])) +
                                         carried_over<daggered>(behind, colour_at(clovers, 3 * k, n + site.down[j])));
    }
    return values;
  }
};

/// Counts the six tetrahedra of a cube, each with its orientation, if the doublet on it takes one fixed direction.
template <typename T>
struct CoveredTetrahedra {
  ArrayList<T, 4> parts;
  Index<3> strides;

  /// A value of the doublet: its first part, and the others less that part times the direction's.
  struct Corner {
    double along;
    Array<double, 3> across;
  };

  KOKKOS_FORCEINLINE_FUNCTION Corner corner(std::int64_t at) const {
    const double along = parts.firsts[0][at];
    return {along,
            {parts.firsts[1][at] - 1.4142135623730951 * along, parts.firsts[2][at] - 1.7320508075688772 * along,
             parts.firsts[3][at] - 2.23606797749979 * along}};
  }

  KOKKOS_FORCEINLINE_FUNCTION static double volume(const Corner& first, const Corner& second, const Corner& third) {
    const Array<double, 3>& a = first.across;
    const Array<double, 3>& b = second.across;
    const Array<double, 3>& c = third.across;
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
  }

  /// By Cramer's rule, the sign of the determinant if the direction is a positive sum of the corners, and otherwise 0.
  KOKKOS_FORCEINLINE_FUNCTION static double cover(const Corner& a, const Corner& b, const Corner& c, const Corner& d) {
    const Array<double, 4> shares{volume(b, c, d), -volume(a, c, d), volume(a, b, d), -volume(a, b, c)};
    const double determinant = a.along * shares[0] + b.along * shares[1] + c.along * shares[2] + d.along * shares[3];
    const double least = smaller(smaller(shares[0], shares[1]), smaller(shares[2], shares[3]));
    const double greatest = larger(larger(shares[0], shares[1]), larger(shares[2], shares[3]));
    return (determinant > 0 && least > 0 ? 1.0 : 0.0) - (determinant < 0 && greatest < 0 ? 1.0 : 0.0);
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<double, 1> operator()(const Index<3>& site) const {
    const std::int64_t n = offset_of(site, strides);
    const Corner near = corner(n);
    const Corner far = corner(n + strides[0] + strides[1] + strides[2]);
    double sum = 0;
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Corner next = corner(n + strides[i]);
      sum += cover(near, next, corner(n + strides[i] + strides[(i + 2) % 3]), far) -
             cover(near, next, corner(n + strides[i] + strides[(i + 1) % 3]), far);
    }
    return {sum};
  }
};

/// dx A . B
template <typename T>
struct HelicityDensity {
  static constexpr int count = 1;
  static constexpr int spread = 0;
  GaugeState<T> state;
  int first;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 1> operator()(const Site& site) const {
    Lanes<T> sum{};
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i)
      sum += T(0.5) * (state.fields(first + i, site.offset) + state.fields(first + i, site.offset + site.down[i])) *
             state.centred_magnetic(first, i, site, site.offset);
    return {sum};
  }
};

}  // namespace

std::array<double, 2> chern_simons_rates(Workbench& bench, const GaugeFields& fields, double a) {
  State& state = fields.state;
  fields.observe(true);
  const Storages clovers = bench.borrow(arrays_for_chern_simons);
  write_clovers(fields, clovers);
  state.refresh(clovers, Ghosts::faces_between_ranks);
  const std::vector<Moments> means = in_precision(bench.universe.precision, [&]<typename T>(T /*type*/) {
    return moments_of<T>(state,
                         ChernSimonsTerms<T>{GaugeState<T>(fields), fields.content, ArrayList<T, 9>::of(clovers)});
  });
  const Geometry& geometry = bench.universe.geometry;
  const double factor = fields.su2_coupling * std::pow(a, bench.universe.units.alpha - 1) * geometry.dx *
                        geometry.sites() / std::pow(4 * std::numbers::pi, 2);
  return {factor * means[0].mean, factor * (means[0].mean - means[1].mean / 6)};
}

double winding_number(const GaugeFields& fields, int doublet) {
  State& state = fields.state;
  const auto first = fields.fields().begin() + fields.content.charged_array(fields.content.complex_scalars + doublet);
  const Storages parts(first, first + 4);
  state.refresh(parts, Ghosts::all);
  ExactSums& sums = ExactSums::reusable(1);
  in_precision(state.universe().precision, [&]<typename T>(T /*type*/) {
    add_over_sites<1>("topology.winding", state.sites().whole,
                      CoveredTetrahedra<T>{ArrayList<T, 4>::of(parts), state.grid().strides}, sums.sink());
  });
  return sums.collect(state.decomposition().ranks)[0];
}

double magnetic_helicity(const GaugeFields& fields, int u1_field) {
  fields.observe(false);
  const Geometry& geometry = fields.universe().geometry;
  const double mean = in_precision(fields.universe().precision, [&]<typename T>(T /*type*/) {
    return moments_of<T>(fields.state, HelicityDensity<T>{GaugeState<T>(fields), fields.content.u1_array(u1_field)})[0]
        .mean;
  });
  return mean * geometry.sites() * geometry.dx * geometry.dx;
}

}  // namespace templat::detail
