#include "templat/cosmology/gauge/links.hpp"

#include "templat/cosmology/gauge/site.hpp"

namespace templat::detail {
namespace {

/// The links along one axis.
template <typename T>
struct DriftLinks {
  using V = Lanes<T>;
  static constexpr int sums = 0;
  static constexpr int resident_teams = 4;

  GaugeState<T> state;
  Content content;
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

double link_rate(const Physics& physics, double a) {
  return std::pow(a, physics.facts.units.alpha - 1) * physics.facts.su2_coupling * physics.geometry.dx;
}

template <typename T>
struct KickLinks {
  using V = Lanes<T>;
  static constexpr int sums = 2;  ///< The electric and the magnetic one.

  GaugeState<T> state;
  Content content;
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

template <typename T>
class LinkEquations final : public Equations {
 public:
  [[nodiscard]] std::string label() const override { return "links.kick"; }

  void drift(const GeneralFields& fields, const Drifts& drifts) const override {
    const Physics& physics = fields.physics();
    const auto weight = [&](const Drift& drift) {
      return static_cast<T>(drift.duration * link_rate(physics, drift.a));
    };
    TuningContext tuning = fields.begin_tuning("links.drift");
    for (int axis = 0; axis < 3; ++axis)
      sweep_sites<T>(
          tuning, "links.drift", fields.grid(), fields.sites(),
          DriftLinks<T>{GaugeState<T>(fields), physics.facts.content, axis, {weight(drifts[0]), weight(drifts[1])}});
  }

  void update(const GeneralFields& fields, const Stage& stage) const override {
    const Content& content = fields.physics().facts.content;
    const StageUpdate<T> update(fields.stage_arrays(), stage, link_rate(fields.physics(), stage.a));
    TuningContext tuning = fields.begin_tuning("links.update", stage.kind());
    for (int axis = 0; axis < 3; ++axis)
      sweep_sites<T>(tuning, "links.update", fields.grid(), fields.sites(),
                     UpdateLinks<T>{update, content.link_array(axis), content.link_momentum_array(axis)});
  }

  void kick(const Pass& pass) const override {
    const Physics& physics = pass.fields.physics();
    const double alpha = physics.facts.units.alpha;
    const double g = physics.facts.su2_coupling;
    const double dx = physics.geometry.dx;
    const double beta = physics.beta();
    sweep_sites<T>(pass.tuning, label(), pass.fields.grid(), pass.kicked,
                   KickLinks<T>{.state = GaugeState<T>(pass.fields),
                                .content = physics.facts.content,
                                .kick = MomentumStep<T>(pass),
                                .plaquette_weight = static_cast<T>(-std::pow(pass.a, alpha - 1) / (g * dx * dx * dx)),
                                .current_weight = static_cast<T>(-beta * g * std::pow(pass.a, 1 + alpha) / (2 * dx)),
                                .electric_weight = static_cast<T>(2 / beta),
                                .magnetic_weight = static_cast<T>(2 / (beta * std::pow(g * dx * dx, 2)))},
                   pass.sink.from(general_sums - KickLinks<T>::sums));
  }
};

}  // namespace

std::shared_ptr<const Equations> make_link_equations(Precision precision) {
  if (precision == Precision::single) return std::make_shared<LinkEquations<float>>();
  return std::make_shared<LinkEquations<double>>();
}

}  // namespace templat::detail
