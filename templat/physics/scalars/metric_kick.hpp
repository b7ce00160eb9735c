#pragma once

// Real scalars with the kinetic term f_i(phi) (d phi_i)^2 / 2. Their stored momenta are a^(3 - alpha) phi', without f,
// so only the force differs. The gradient energy is f times the mean of the forward and backward squares.

#include "templat/cosmology/stepping/kick_kernels.hpp"
#include "templat/cosmology/stepping/momentum_step.hpp"
#include "templat/numerics/stencil.hpp"
#include "templat/physics/scalars/force.hpp"
#include "templat/physics/scalars/potential_at_sites.hpp"
#include "templat/physics/scalars/scalar_fields.hpp"

namespace templat::detail {

/// Each f_i, followed by its slopes.
template <typename Model, typename T>
struct MetricAndSlopes {
  static constexpr int fields = variable_count<Model>;
  static constexpr int count = fields * (fields + 1);

  const Model& model;

  KOKKOS_FORCEINLINE_FUNCTION Array<T, count> operator()(const Array<T, fields>& phi) const {
    Array<Dual<T, fields>, fields> variables;
    TEMPLAT_UNROLL
    for (int k = 0; k < fields; ++k) variables[k] = Dual<T, fields>::variable(phi[k], k);
    const auto metric = model.metric(variables);
    static_assert(decltype(metric)::size() == fields, "a model's metric returns one term for each real scalar");
    Array<T, count> result;
    TEMPLAT_UNROLL
    for (int at = 0; at < count; ++at)
      result[at] = at % (fields + 1) == 0 ? metric[at / (fields + 1)].value
                                          : metric[at / (fields + 1)].slope[at % (fields + 1) - 1];
    return result;
  }
};

template <typename Model, typename T>
struct WriteMetric {
  static constexpr int sums = 0;
  static constexpr int fields = variable_count<Model>;

  Model model;
  ArraySet<T> phi;
  ArraySet<T> metric;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 0> operator()(const Site& site) const {
    const auto all =
        lane_by_lane<T, fields*(fields + 1)>(variables_at<Model>(phi, site), MetricAndSlopes<Model, T>{model});
    TEMPLAT_UNROLL
    for (int i = 0; i < fields; ++i) metric.store(i, site, all[i * (fields + 1)]);
    return {};
  }
};

template <typename Model, typename T>
struct MetricKick {
  using V = Lanes<T>;
  static constexpr int sums = 3;
  static constexpr int fields = variable_count<Model>;

  Model model;
  Stencil<T> stencil;
  ArraySet<T> phi;
  ArraySet<T> metric;
  MomentumStep<T> step;
  ScalarForce<T> force;
  T velocity_weight;
  T per_area;

  static KickKernel kernel(const Model& model, const ScalarFields& scalars, const KernelPass& pass) {
    const Universe& universe = scalars.universe();
    return at_sites<T>(
        "general.kick", pass,
        MetricKick{model, Stencil<T>(pass.state.grid(), 1), ArraySet<T>::of(scalars.fields()),
                   ArraySet<T>::of(scalars.metric()), MomentumStep<T>(pass), ScalarForce<T>(universe, pass.kick.a),
                   static_cast<T>(scalar_velocity(universe)(pass.kick.a)),
                   static_cast<T>(1 / std::pow(universe.geometry.dx, 2))});
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> operator()(const Site& site) const {
    const Array<V, fields> here = variables_at<Model>(phi, site);
    const auto potential = lane_by_lane<T, fields + 1>(here, SlopesAndValue<Model, T>{model});
    const auto all = lane_by_lane<T, fields*(fields + 1)>(here, MetricAndSlopes<Model, T>{model});
    Array<V, fields> forces{};
    V kinetic{};
    V gradient{};
    TEMPLAT_UNROLL
    for (int i = 0; i < fields; ++i) {
      const V f = all[i * (fields + 1)];
      const V momentum = step.momenta(i, site.offset);
      V divergence{};
      V squares{};
      TEMPLAT_UNROLL
      for (int side = 0; side < 6; ++side) {
        const std::int64_t there = stencil.at(site, side / 2, side % 2 == 0 ? 1 : -1);
        const V difference = phi(i, there) - here[i];
        divergence += T(0.5) * (f + metric(i, there)) * difference;
        squares += T(0.25) * difference * difference;
      }
      forces[i] += force(divergence, potential[i]);
      const V lagrangian = T(0.5) * velocity_weight * momentum * momentum - force.of_laplacian * squares;
      TEMPLAT_UNROLL
      for (int k = 0; k < fields; ++k) {
        const V slope = all[i * (fields + 1) + k + 1];
        forces[k] += slope * lagrangian;
        forces[i] -= velocity_weight * slope * momentum * step.momenta(k, site.offset);
      }
      kinetic += T(0.5) * f * momentum * momentum;
      gradient += f * squares;
    }
    TEMPLAT_UNROLL
    for (int i = 0; i < fields; ++i) forces[i] /= all[i * (fields + 1)];
    step(0, site, step.template load<fields>(0, site), forces);
    return {kinetic, per_area * gradient, potential[fields]};
  }
};

}  // namespace templat::detail
