#include "templat/physics/fluid/fluxes.hpp"

#include "templat/physics/fluid/fluid_law.hpp"

namespace templat_fluid {
namespace {

template <typename T>
struct WriteFlow {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Site& site, const FluidSite<T>& fluid, const SiteWriter<T>& h,
                                              const SiteWriter<T>& v0, const SiteWriter<T>& v1,
                                              const SiteWriter<T>& v2) const {
    const Array<Lanes<T>, 3> v = fluid.recovery.velocity(fluid.primitives);
    h.store(site, fluid.recovery.enthalpy(fluid.primitives));
    v0.store(site, v[0]);
    v1.store(site, v[1]);
    v2.store(site, v[2]);
  }
};

/// S_j' gains a^(alpha - 1) d_i [nu h (d_i v_j + d_j v_i - 2 delta_ij div v / 3)].
template <typename T>
struct ViscousRates {
  using V = Lanes<T>;
  using Steps = Array<int, 3>;
  using Velocity = Array<SiteReader<T>, 3>;

  T weight;

  KOKKOS_FORCEINLINE_FUNCTION static Steps moved(Steps steps, int axis, int step) {
    steps[axis] += step;
    return steps;
  }

  /// Twice the bracket without nu, in lattice units, on the face of axis i above the site `below`.
  KOKKOS_FORCEINLINE_FUNCTION static Array<V, 3> stress(const Site& site, const SiteReader<T>& h, const Velocity& v,
                                                        int i, const Steps& below) {
    const Steps above = moved(below, i, 1);
    const auto slope = [&](int axis, int part) {
      if (axis == i) return v[part].near(site, above) - v[part].near(site, below);
      const auto across = [&](const Steps& at) {
        return v[part].near(site, moved(at, axis, 1)) - v[part].near(site, moved(at, axis, -1));
      };
      return T(0.25) * (across(below) + across(above));
    };
    const V twice_h = h.near(site, below) + h.near(site, above);
    const V compression = T(2.0 / 3) * (slope(0, 0) + slope(1, 1) + slope(2, 2));
    Array<V, 3> result;
    TEMPLAT_UNROLL
    for (int j = 0; j < 3; ++j) result[j] = twice_h * (slope(i, j) + slope(j, i) - (i == j ? compression : V{}));
    return result;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Site& site, const SiteReader<T>& h, const SiteReader<T>& v0,
                                              const SiteReader<T>& v1, const SiteReader<T>& v2, const SiteWriter<T>& s0,
                                              const SiteWriter<T>& s1, const SiteWriter<T>& s2) const {
    const Velocity v{v0, v1, v2};
    Array<V, 3> rate{};
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Array<V, 3> upper = stress(site, h, v, i, {});
      const Array<V, 3> lower = stress(site, h, v, i, moved({}, i, -1));
      TEMPLAT_UNROLL
      for (int j = 0; j < 3; ++j) rate[j] += upper[j] - lower[j];
    }
    s0.store(site, add_scaled(weight, rate[0], s0(site)));
    s1.store(site, add_scaled(weight, rate[1], s1(site)));
    s2.store(site, add_scaled(weight, rate[2], s2(site)));
  }
};

/// a^(alpha - 1) / (2 dx)
double half_per_cell(const Universe& universe, double a) {
  return std::pow(a, universe.units.alpha - 1) / (2 * universe.geometry.dx);
}

}  // namespace

template <typename T>
StageReport add_ideal_rates(const Fluid<T>& fluid, const Instant& now, Rates& rates, bool with_means) {
  const FluidLaw<T> law{.recovery = fluid.recovery(now),
                        .sound_speed = static_cast<T>(std::sqrt(fluid.keys.w)),
                        .factor = static_cast<T>(half_per_cell(fluid.universe, now.a)),
                        .expansion = static_cast<T>(now.hubble * std::pow(now.a, fluid.universe.units.alpha))};
  const std::vector<double> found =
      rates.add_fluxes<T>("fluid.stage", law, fluid.variables(), {fluid.arrivals()}, with_means);
  return {found[0], found[1], found[2], found[3], found[4], found[5]};
}

template <typename T>
void add_viscous_rates(const Fluid<T>& fluid, const Instant& now, Rates& rates) {
  const auto work = [&](int number) -> Field<T, 3>& { return fluid.field(fluid.work(number)); };
  fluid.sweep("fluid.flow", now, WriteFlow<T>{}, written(work(0)), written(work(1)), written(work(2)),
              written(work(3)));
  const std::vector<std::string> names = fluid.variables();
  std::array targets{rates.target<T>(names[1]), rates.target<T>(names[2]), rates.target<T>(names[3])};
  const double weight =
      targets[0].weight * half_per_cell(fluid.universe, now.a) * fluid.keys.viscosity / fluid.universe.geometry.dx;
  sweep_sites<T>("fluid.viscosity", ViscousRates<T>{static_cast<T>(weight)}, work(0), work(1), work(2), work(3),
                 written(targets[0].field), written(targets[1].field), written(targets[2].field));
}

template StageReport add_ideal_rates(const Fluid<float>&, const Instant&, Rates&, bool);
template StageReport add_ideal_rates(const Fluid<double>&, const Instant&, Rates&, bool);
template void add_viscous_rates(const Fluid<float>&, const Instant&, Rates&);
template void add_viscous_rates(const Fluid<double>&, const Instant&, Rates&);

}  // namespace templat_fluid
