#include "templat/physics/gauge/links.hpp"

#include "templat/cosmology/stepping/drift.hpp"
#include "templat/cosmology/stepping/stage_update.hpp"
#include "templat/physics/gauge/gauge_site.hpp"

namespace templat::detail {
namespace {

/// The links along one axis.
template <typename T>
struct DriftLinks {
  using V = Lanes<T>;
  static constexpr int sums = 0;
  static constexpr int resident_teams = 4;

  GaugeState<T> state;
  GaugeContent content;
  int axis;
  Array<T, 2> weights;

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 0> operator()(const Site& site) const {
    Su2<V> link = state.link(content, axis, site.offset);
    const Su2<V> momentum = state.link_momentum(content, axis, site.offset);
    TEMPLAT_UNROLL
    for (int part = 0; part < 2; ++part)
      if (weights[part] != 0) link = renormalised(exponential(in_all_lanes<V>(weights[part]) * momentum) * link);
    TEMPLAT_UNROLL
    for (int c = 0; c < 4; ++c) state.fields.store(content.link_array(axis) + c, site, link[c]);
    return {};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t /*plane*/) const {
    state.fields.prefetch(content.link_array(axis), content.link_array(axis) + 4, offset);
    state.momenta.prefetch(content.link_momentum_array(axis), content.link_momentum_array(axis) + 3, offset);
  }
  void after_row(std::int64_t offset, std::int64_t length) const {
    state.fields.wrap_row(content.link_array(axis), content.link_array(axis + 1), offset, length);
  }
};

/// The registers of the links along one axis hold elements of the algebra.
template <typename T>
struct UpdateLinks {
  using V = Lanes<T>;
  static constexpr int sums = 0;

  StageUpdate<T> update;
  int first_link;
  int first_momentum;

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 0> operator()(const Site& site) const {
    const Su2<V> link = update.fields.template multiplet<Algebra::su2>(first_link, site.offset);
    Su2<V> turn{};
    TEMPLAT_UNROLL
    for (int b = 0; b < 3; ++b) {
      const V momentum = update.momenta(first_momentum + b, site.offset);
      const V change = update.field_change(first_momentum + b, site, momentum);
      update.store(first_momentum + b, site, momentum, change,
                   update.momentum_changes(first_momentum + b, site.offset));
      turn[b + 1] = update.advance * change;
    }
    const Su2<V> turned = renormalised(exponential(turn) * link);
    TEMPLAT_UNROLL
    for (int c = 0; c < 4; ++c) update.fields.store(first_link + c, site, turned[c]);
    return {};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t /*plane*/) const {
    update.fields.prefetch(first_link, first_link + 4, offset);
    update.prefetch(first_momentum, first_momentum + 3, offset);
    update.momentum_changes.prefetch(first_momentum, first_momentum + 3, offset);
  }
  void after_row(std::int64_t offset, std::int64_t length) const {
    update.fields.wrap_row(first_link, first_link + 4, offset, length);
    update.momenta.wrap_row(first_momentum, first_momentum + 3, offset, length);
  }
};

double link_rate(const GaugeFields& fields, double a) {
  const Universe& universe = fields.universe();
  return std::pow(a, universe.units.alpha - 1) * fields.su2_coupling * universe.geometry.dx;
}

template <typename T>
struct KickLinks {
  using V = Lanes<T>;
  static constexpr int sums = 2;  ///< The electric and the magnetic one.

  GaugeState<T> state;
  GaugeContent content;
  MomentumStep<T> kick;
  T plaquette_weight;
  T current_weight;
  T electric_weight;
  T magnetic_weight;

  /// From n + i to n by way of n - j.
  KOKKOS_FORCEINLINE_FUNCTION Su2<V> staple_behind(int i, int j, const Site& site) const {
    const std::int64_t behind = site.offset + site.down[j];
    return times<daggered>(state.link(content, i, behind) * state.link(content, j, behind + site.up[i]),
                           state.link(content, j, behind));
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> operator()(const Site& site) const {
    Array<Su2<V>, 3> plaquettes;
    V deficit{};
    TEMPLAT_UNROLL
    for (int k = 0; k < 3; ++k) {
      plaquettes[k] = state.plaquette(content, k, site);
      deficit += trace_deficit(plaquettes[k]);
    }
    Array<V, 9> forces;
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3;
      const int k = (i + 2) % 3;
      const Su2<V> loops =
          (plaquettes[k] - plaquettes[j]) +
          state.link(content, i, site.offset) * (staple_behind(i, j, site) + staple_behind(i, k, site));
      TEMPLAT_UNROLL
      for (int b = 0; b < 3; ++b) forces[3 * i + b] = plaquette_weight * loops[b + 1];
    }
    for (int k = content.complex_scalars; k < content.charged(); ++k) {
      const Doublet<V> doublet =
          state.fields.template multiplet<Algebra::doublet>(content.charged_array(k), site.offset);
      const auto ahead = state.template differences<Algebra::doublet>(content, k, site);
      TEMPLAT_UNROLL
      for (int i = 0; i < 3; ++i) {
        const Su2<V> current = colour_current(doublet, ahead[i]);
        TEMPLAT_UNROLL
        for (int b = 0; b < 3; ++b) forces[3 * i + b] = add_scaled(current_weight, current[b + 1], forces[3 * i + b]);
      }
    }
    const Array<V, 9> momenta = kick(content.link_momentum_array(), site, forces);
    V electric{};
    TEMPLAT_UNROLL
    for (int c = 0; c < 9; ++c) electric = multiply_add(momenta[c], momenta[c], electric);
    return {electric_weight * electric, magnetic_weight * deficit};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    state.fields.prefetch(content.link_array(), content.link_array() + 12, offset + plane);
    kick.prefetch(content.link_momentum_array(), content.link_momentum_array() + 9, offset);
    if (content.doublets == 0) return;
    state.fields.prefetch(content.charged_array(content.complex_scalars), content.u1_array(0), offset + plane);
    state.fields.prefetch(content.u1_array(0), content.link_array(), offset);
  }
};

}  // namespace

void drift_links(const GaugeFields& fields, const Drifts& drifts) {
  const std::array weights = drift_weights(drifts, [&](double a) { return link_rate(fields, a); });
  TuningContext tuning = fields.state.begin_tuning("links.drift");
  for (int axis = 0; axis < 3; ++axis)
    in_precision(fields.universe().precision, [&]<typename T>(T /*type*/) {
      sweep_sites<T>(tuning, "links.drift", fields.state.grid(), fields.state.sites().whole,
                     DriftLinks<T>{GaugeState<T>(fields), fields.content, axis, {T(weights[0]), T(weights[1])}});
    });
}

void update_links(const GaugeFields& fields, const Stage& stage) {
  TuningContext tuning = fields.state.begin_tuning("links.update", stage.kind());
  for (int axis = 0; axis < 3; ++axis)
    in_precision(fields.universe().precision, [&]<typename T>(T /*type*/) {
      sweep_sites<T>(tuning, "links.update", fields.state.grid(), fields.state.sites().whole,
                     UpdateLinks<T>{{fields.group, stage, link_rate(fields, stage.a)},
                                    fields.content.link_array(axis),
                                    fields.content.link_momentum_array(axis)});
    });
}

void kick_links(const GaugePass& pass) {
  const GaugeFields& fields = pass.fields;
  const double a = pass.kick.a;
  const double alpha = fields.universe().units.alpha;
  const double g = fields.su2_coupling;
  const double dx = fields.universe().geometry.dx;
  const double beta = fields.universe().beta();
  in_precision(fields.universe().precision, [&]<typename T>(T /*type*/) {
    sweep_sites<T>(pass.tuning, "links.kick", fields.state.grid(), pass.kicked,
                   KickLinks<T>{.state = GaugeState<T>(fields),
                                .content = fields.content,
                                .kick = MomentumStep<T>(pass, fields.state, fields.group),
                                .plaquette_weight = static_cast<T>(-std::pow(a, alpha - 1) / (g * dx * dx * dx)),
                                .current_weight = static_cast<T>(-beta * g * std::pow(a, 1 + alpha) / (2 * dx)),
                                .electric_weight = static_cast<T>(2 / beta),
                                .magnetic_weight = static_cast<T>(2 / (beta * std::pow(g * dx * dx, 2)))},
                   pass.sink.from(electric_sum));
  });
}

}  // namespace templat::detail
