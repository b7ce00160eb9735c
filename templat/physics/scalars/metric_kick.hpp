#pragma once

// Real scalars with the kinetic term G_ab(phi) d phi^a d phi^b / 2. Their stored momenta are a^(3 - alpha) phi',
// without G, so only the force differs:
//   G_ab pi^b' = a^(alpha - 3) (d_a G_bc / 2 - d_c G_ab) pi^b pi^c - a^(3 + alpha) d_a V
//                + a^(1 + alpha) (div(G_ab grad phi^b) - d_a G_bc grad phi^b . grad phi^c / 2).
// In the divergence, G is its mean over the ends of a link. A product of gradients is the mean of the forward and the
// backward one.

#include "templat/cosmology/stepping/kick_kernels.hpp"
#include "templat/cosmology/stepping/momentum_step.hpp"
#include "templat/numerics/stencil.hpp"
#include "templat/physics/scalars/force.hpp"
#include "templat/physics/scalars/site_metric.hpp"

namespace templat::detail {

/// The terms with the slopes of G. They are added up here, where the compiler knows which slopes are 0.
template <typename Model, typename T>
struct ForcesOfCurvedSpace {
  static constexpr int fields = Model::scalars;
  /// The fields, their momenta, and for each entry of G the factor of its slopes in the Lagrangian.
  static constexpr int arguments = 2 * fields + MetricEntries<Model, T>::count;

  const Model& model;
  T velocity_weight;

  KOKKOS_FORCEINLINE_FUNCTION Array<T, fields> operator()(const Array<T, arguments>& given) const {
    constexpr ScalarContent content = scalar_content_of<Model>();
    Array<T, fields> phi;
    TEMPLAT_UNROLL
    for (int f = 0; f < fields; ++f) phi[f] = given[f];
    const auto metric = metric_at(model, phi);
    Array<T, fields> forces{};
    TEMPLAT_UNROLL
    for (int b = 0; b < fields; ++b) {
      const int end = content.end_of_metric_row(b);
      TEMPLAT_UNROLL
      for (int c = b; c < end; ++c) {
        const int at = content.metric_entry(b, c);
        TEMPLAT_UNROLL
        for (int k = 0; k < fields; ++k) {
          if (!metric[at].depends[k]) continue;
          const T rate = velocity_weight * metric[at].slope[k] * given[fields + k];
          forces[k] += metric[at].slope[k] * given[2 * fields + at];
          forces[b] -= rate * given[fields + c];
          if (c != b) forces[c] -= rate * given[fields + b];
        }
      }
    }
    return forces;
  }
};

/// It is a kernel of site_sweep.hpp, which reads G from its arrays. With `IsStaged` it is one of staged_sweep.hpp,
/// which works G out as it stages the fields, and can finish a Runge-Kutta stage.
template <typename Model, typename T, bool IsStaged>
class MetricKick {
  using V = Lanes<T>;
  static constexpr int fields = Model::scalars;
  static constexpr int entries = MetricEntries<Model, T>::count;
  static constexpr bool is_light = fields <= 2;

 public:
  static constexpr int sums = scalar_sums;
  static constexpr Staging staging{.most_lanes = is_light ? 512 : 256,
                                   .resident_teams = 1,
                                   .sites_per_lane = is_light ? 1 : 2,
                                   .loads_early = is_light,
                                   .stages_early = is_light};

  MetricKick(const Model& model, const ScalarFields& scalars, const KernelPass& pass)
      : model_(model),
        stencil_(pass.state.grid(), 1),
        phi_(ArraySet<T>::of(scalars.fields())),
        metric_(ArraySet<T>::of(scalars.metric())),
        step_(pass),
        force_(scalars.universe(), pass.kick.a),
        check_(pass.state.positivity.check()),
        per_area_(static_cast<T>(1 / std::pow(scalars.universe().geometry.dx, 2))) {
    const double velocity = scalar_velocity(scalars.universe())(pass.kick.a);
    velocity_weight_ = static_cast<T>(velocity);
    for (int f = 0; f < fields; ++f)
      stage_weights_[f] = static_cast<T>(pass.stage == nullptr ? 0 : pass.stage->dt * velocity);
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> operator()(const Site& site) const {
    return kick(site, phi_, metric_, step_.template load<fields>(0, site),
                [&](int axis, int steps) { return steps == 0 ? site.offset : stencil_.at(site, axis, steps); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    prefetch_loads(offset + plane);
    metric_.prefetch(0, entries, offset + plane);
  }

  struct Loaded {
    Array<V, fields> phi;
    Array<V, fields> momenta;
  };

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int radius() { return 1; }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int staged_values() { return 2 * fields + entries; }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Loaded load(std::int64_t offset, bool is_own) const {
    Loaded loaded{phi_.template values<fields>(0, offset)};
    if (is_own) loaded.momenta = step_.momenta.template values<fields>(0, offset);
    return loaded;
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_loads(std::int64_t offset) const {
    phi_.prefetch(0, fields, offset);
    step_.momenta.prefetch(0, fields, offset);
    step_.prefetch_registers(0, fields, offset);
  }

  KOKKOS_FORCEINLINE_FUNCTION void stage(const Loaded& loaded, std::int64_t /*offset*/, bool /*is_own*/,
                                         T* values) const {
    const ArraySet<T> staged{values, 1};
    const Site here{.count = 1};
    staged.store(0, here, loaded.phi);
    staged.store(fields, here, loaded.momenta);
    staged.store(2 * fields, here, lane_by_lane<T, entries>(loaded.phi, MetricEntries<Model, T>{model_}));
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> operator()(const Site& site, const Staged<T>& staged) const {
    return kick(site, staged.values(), staged.values(2 * fields),
                staged.values().template values<fields>(fields, staged.at(0, 0)),
                [&](int axis, int steps) { return staged.at(axis, steps); });
  }

 private:
  /// at(axis, steps) is the offset of a neighbour in `phi` and `metric`.
  template <typename At>
  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> kick(const Site& site, const ArraySet<T>& phi, const ArraySet<T>& metric,
                                                  const Array<V, fields>& momenta, const At& at) const {
    constexpr ScalarContent content = scalar_content_of<Model>();
    const auto registers = step_.template load_registers<fields>(0, site);
    const Array<V, fields> here = phi.template values<fields>(0, at(0, 0));
    const Array<V, entries> own = metric.template values<entries>(0, at(0, 0));
    Array<V, fields> divergences{};  // Twice those.
    Array<V, entries> products{};
    TEMPLAT_UNROLL
    for (int side = 0; side < 6; ++side)
      add_link(phi, metric, at(side / 2, side % 2 == 0 ? 1 : -1), here, own, divergences, products);

    Array<V, ForcesOfCurvedSpace<Model, T>::arguments> given;
    V kinetic{};
    V gradient{};
    TEMPLAT_UNROLL
    for (int b = 0; b < fields; ++b) {
      given[b] = here[b];
      given[fields + b] = momenta[b];
      const int end = content.end_of_metric_row(b);
      TEMPLAT_UNROLL
      for (int c = b; c < end; ++c) {
        const int entry = content.metric_entry(b, c);
        const V of_momenta = T(b == c ? 0.5 : 1) * momenta[b] * momenta[c];
        const V of_gradients = T(b == c ? 0.25 : 0.5) * products[entry];
        given[2 * fields + entry] = velocity_weight_ * of_momenta - force_.of_laplacian * of_gradients;
        kinetic = multiply_add(own[entry], of_momenta, kinetic);
        gradient = multiply_add(own[entry], of_gradients, gradient);
      }
    }

    const auto potential = lane_by_lane<T, fields + 1>(here, SlopesAndValue<Model, T>{model_});
    auto forces = lane_by_lane<T, fields>(given, ForcesOfCurvedSpace<Model, T>{model_, velocity_weight_});
    const FactoredMetric<Model, T> factored(own);
    const V validity = factored.validity(check_, site);
    TEMPLAT_UNROLL
    for (int f = 0; f < fields; ++f) forces[f] = validity * (forces[f] + force_(T(0.5) * divergences[f], potential[f]));
    const auto kicked = step_(0, site, momenta, factored.solve(forces), stage_weights_, &registers);
    TEMPLAT_UNROLL
    for (int f = 0; f < fields; ++f)
      if (IsStaged && step_.completes)
        step_.new_fields.store(f, site, add_scaled(step_.advance, kicked.field_changes[f], here[f]));
    return {validity * kinetic, per_area_ * gradient, potential[fields]};
  }

  /// Adds what the link to the site `there` gives.
  KOKKOS_FORCEINLINE_FUNCTION static void add_link(const ArraySet<T>& phi, const ArraySet<T>& metric,
                                                   std::int64_t there, const Array<V, fields>& here,
                                                   const Array<V, entries>& own, Array<V, fields>& divergences,
                                                   Array<V, entries>& products) {
    constexpr ScalarContent content = scalar_content_of<Model>();
    Array<V, fields> differences;
    TEMPLAT_UNROLL
    for (int f = 0; f < fields; ++f) differences[f] = phi(f, there) - here[f];
    TEMPLAT_UNROLL
    for (int b = 0; b < fields; ++b) {
      const int end = content.end_of_metric_row(b);
      TEMPLAT_UNROLL
      for (int c = b; c < end; ++c) {
        const int entry = content.metric_entry(b, c);
        const V both_ends = own[entry] + metric(entry, there);
        products[entry] = multiply_add(differences[b], differences[c], products[entry]);
        divergences[b] = multiply_add(both_ends, differences[c], divergences[b]);
        if (c != b) divergences[c] = multiply_add(both_ends, differences[b], divergences[c]);
      }
    }
  }

  Model model_;
  Stencil<T> stencil_;
  ArraySet<T> phi_;
  ArraySet<T> metric_;
  MomentumStep<T, IsStaged> step_;
  ScalarForce<T> force_;
  PositivityCheck check_;
  T per_area_;
  T velocity_weight_;
  Array<T, fields> stage_weights_;
};

template <typename T, bool Marches, typename Model>
KickKernel metric_kick(const Model& model, const ScalarFields& scalars, const KernelPass& pass) {
  constexpr const char* label = "general.kick";
  if constexpr (Marches && scalar_content_of<Model>().can_stage_metric())
    return with_staging<T>(label, pass, MetricKick<Model, T, true>(model, scalars, pass));
  else
    return at_sites<T>(label, pass, MetricKick<Model, T, false>(model, scalars, pass));
}

}  // namespace templat::detail
