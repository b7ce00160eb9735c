#include "templat/physics/inflation/induced_waves.hpp"

#include <cmath>

#include "templat/cosmology/measure/helicities.hpp"
#include "templat/cosmology/measure/stress.hpp"
#include "templat/cosmology/random_modes.hpp"
#include "templat/numerics/stencil.hpp"
#include "templat/physics/inflation/two_copy_stage.hpp"
#include "templat/spectral/modes.hpp"

namespace templat::detail {
namespace {

/// A stage of f'' + friction f' = speed^2 laplacian(f) + source, in the conformal time eta. That is
///   Phi'' + 4 Phi' / eta = laplacian(Phi) / 3  for one part, and for five
///   h_ij'' + 2 h_ij' / eta = laplacian(h_ij) + 4 d_i Phi d_j Phi + 2 d_i W d_j W,  with W = Phi + eta Phi'.
template <int Parts, int Radius>
struct WaveStage {
  using V = Lanes<double>;
  static constexpr int sums = 0;
  static constexpr bool is_potential = Parts == 1;

  Stencil<double> stencil;
  TwoCopyStage stage;
  ArraySet<double> potential;
  ArraySet<double> potential_rate;
  double eta;
  double per_area;

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 0> operator()(const Site& site) const {
    Array<V, tensor_parts> source{};
    if constexpr (!is_potential) {
      Array<V, 3> of_potential;
      Array<V, 3> of_w;
      TEMPLAT_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        of_potential[axis] = stencil.slope(site, potential, 0, axis);
        of_w[axis] = add_scaled(eta, stencil.slope(site, potential_rate, 0, axis), of_potential[axis]);
      }
      add_outer_product(source, 4 * per_area, of_potential);
      add_outer_product(source, 2 * per_area, of_w);
    }
    const double friction = (is_potential ? -4 : -2) / eta;
    TEMPLAT_UNROLL
    for (int c = 0; c < Parts; ++c) {
      const TwoCopyStage::Old old = stage.load(c, site);
      const V centre = stage.fields(c, site.offset);
      const V laplacian =
          stencil
              .differences<Radius>(centre,
                                   [&](int axis, int steps) { return stage.fields(c, stencil.at(site, axis, steps)); })
              .laplacian;
      stage.store(
          c, site, centre, old,
          add_scaled(friction, old.momentum, add_scaled(is_potential ? per_area / 3 : per_area, laplacian, source[c])));
    }
    return {};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    stage.prefetch(Parts, offset, Radius * plane);
  }

  void after_row(std::int64_t offset, std::int64_t length) const {
    stage.wrap_row(Parts, offset, length);
    if (is_potential) stage.momenta.wrap_row(0, 1, offset, length);
  }
};

/// Multiplies each mode by constant + slope k^2.
struct TimesQuadratic {
  EffectiveK k;
  double constant;
  double slope;

  KOKKOS_INLINE_FUNCTION void operator()(const Index<3>& n, Kokkos::complex<double>& mode) const {
    mode *= constant + slope * k.squared(n);
  }
};

ArrayGroup group_of(const Workbench& bench, int parts) {
  ArrayGroup group;
  for (Storages* const list : {&group.fields, &group.momenta, &group.field_changes, &group.momentum_changes}) {
    *list = FieldStorage::make_set(bench.lattice, sizeof(double), bench.ghost_width, parts);
    for (const SharedStorage& array : *list) array->promise_changes_together();
  }
  return group;
}

/// Phi = (2 / 3) (zeta + eta^2 laplacian(zeta) / 30) and Phi' = 2 eta laplacian(zeta) / 45.
void start_potential(Workbench& bench, ArrayGroup& potential, double eta) {
  const Geometry& geometry = bench.universe.geometry;
  Transform& transform = bench.transform;
  const Block& zeta = potential.fields[0]->owned();
  const Block& laplacian = potential.momenta[0]->owned();
  const EffectiveK k(geometry);
  const auto transform_back = [&](const Block& target, double constant, double slope) {
    for_each_mode<double, 3>("induced.start", transform,
                             TimesQuadratic{k, constant / geometry.sites(), slope / geometry.sites()});
    transform.backward();
    copy_block(target, transform.sites());
  };
  mark_changed(potential.fields);
  mark_changed(potential.momenta);
  transform_back(zeta, 1, 0);
  transform.forward();
  transform_back(laplacian, 0, -1);
  set_sites(zeta, 0, {{2.0 / 3, zeta}, {eta * eta / 45, laplacian}});
  set_sites(laplacian, 0, {{2 * eta / 45, laplacian}});
  fence();
}

template <int Parts>
void take_stage(State& state, ArrayGroup& group, const ArrayGroup& potential, const Stage& stage, double eta) {
  const Geometry& geometry = state.universe().geometry;
  TuningContext tuning = state.begin_tuning("induced.stage", concat(" ", Parts, " parts", stage.kind()));
  const auto launch = [&]<int Radius>(std::integral_constant<int, Radius> /*radius*/) {
    sweep_sites<double>(
        tuning, "induced.stage", state.grid(), state.sites().whole,
        WaveStage<Parts, Radius>{Stencil<double>(state.grid(), Radius), TwoCopyStage(group, stage, 1),
                                 ArraySet<double>::of(potential.fields), ArraySet<double>::of(potential.momenta), eta,
                                 std::pow(geometry.dx, -2)});
  };
  geometry.radius == 2 ? launch(std::integral_constant<int, 2>()) : launch(std::integral_constant<int, 3>());
  TwoCopyStage::finish(group, Parts == 1 ? Ghosts::row_ends : Ghosts::none);
}

}  // namespace

std::vector<double> times_of_induced_waves(const Universe& universe, double last, double phase_per_step) {
  const double highest = std::sqrt(universe.largest_k_squared());
  const double end = last / universe.geometry.k_ir;
  std::vector<double> times{std::min(0.1 / highest, end)};
  while (times.back() < end)
    times.push_back(std::min(times.back() + std::min(times.back() / 10, phase_per_step / highest), end));
  return times;
}

Spectrum induced_waves(State& state, Workbench& bench, const EffectiveSpectra& meter,
                       const std::vector<double>& times) {
  ArrayGroup potential = group_of(bench, 1);
  ArrayGroup waves = group_of(bench, tensor_parts);
  start_potential(bench, potential, times.front());
  Storages with_neighbours = waves.fields;
  with_neighbours.insert(with_neighbours.end(), {potential.fields[0], potential.momenta[0]});
  for (std::size_t step = 1; step < times.size(); ++step) {
    const std::vector<RungeKuttaStage>& stages = scheme_named("RK4_5").stages;
    Stage stage;
    stage.dt = times[step] - times[step - 1];
    for (const RungeKuttaStage& weights : stages) {
      stage.keep = weights.keep;
      stage.earlier_advance = std::exchange(stage.advance, weights.advance);
      stage.last = &weights == &stages.back();
      const double eta = times[step - 1] + weights.time * stage.dt;
      state.refresh(with_neighbours, Ghosts::rows_between_ranks);
      take_stage<tensor_parts>(state, waves, potential, stage, eta);
      take_stage<1>(state, potential, potential, stage, eta);
    }
  }

  // Omega_GW is the spectrum of (|(eta h)'|^2 + k^2 |eta h|^2) / 24, for the transverse and traceless part of h.
  const double eta = times.back();
  std::vector<Block> values;
  std::vector<Block> rates;
  for (int c = 0; c < tensor_parts; ++c) {
    values.push_back(waves.fields[c]->owned());
    rates.push_back(waves.momenta[c]->owned());
    set_sites(rates[c], 0, {{1, values[c]}, {eta, rates[c]}});
  }
  constexpr int centred = 1;
  find_helicities(bench, rates, centred, true);
  Spectrum omega = scaled(meter.measure(), 1.0 / 24);
  find_helicities(bench, values, centred, true);
  add_values(omega, scaled(meter.measure(5), eta * eta / 24));
  return omega;
}

}  // namespace templat::detail
