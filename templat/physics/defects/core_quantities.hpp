#pragma once

// The energies in the cores of defects. A core gives the weight W and the potential V at a site:
//   Array<Lanes<T>, 2> operator()(const ArraySet<T>& fields, const GaugeContent&, const Site&) const.

#include "templat/numerics/stencil.hpp"
#include "templat/physics/gauge/gauge_site.hpp"

namespace templat::detail {

/// The energy densities times W. They lack their constant factors, as weighted_energies expects.
enum CoreEnergy { core_kinetic, core_gradient, core_potential, core_electric, core_magnetic, core_energies };

template <typename T, typename Core>
struct CoreQuantities {
  using V = Lanes<T>;
  static constexpr int count = core_energies;
  static constexpr int spread = 0;

  Core core;
  GaugeState<T> state;
  GaugeContent content;
  Stencil<T> stencil;
  ArraySet<T> metric;  ///< Null if it is 1.
  /// For each variable, whether its kinetic and gradient energies count. Null if all do.
  const int* is_counted = nullptr;
  /// The factors of the energies of SU(2), over those of U(1).
  T su2_electric = 0;
  T su2_magnetic = 0;

  static CoreQuantities of(const Core& core, const GaugeFields& fields, double a) {
    const Geometry& geometry = fields.universe().geometry;
    CoreQuantities quantities{core, GaugeState<T>(fields), fields.content,
                              Stencil<T>(fields.state.grid(), geometry.radius),
                              fields.content.has_metric > 0 ? ArraySet<T>::of(fields.group.scratch) : ArraySet<T>()};
    if (fields.content.su2_fields == 0) return quantities;
    quantities.su2_electric = static_cast<T>(4 / fields.scalars.stretch(a));
    quantities.su2_magnetic =
        static_cast<T>(fields.scalars.stretch(a) * std::pow(2 / (fields.su2_coupling * geometry.dx), 2));
    return quantities;
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, count> operator()(const Site& site) const {
    Array<V, count> values{};
    for (int f = 0; f < content.singlets; ++f) add_singlet(f, site, values);
    for (int k = 0; k < content.complex_scalars; ++k) add_charged<Algebra::complex>(k, site, values);
    for (int k = content.complex_scalars; k < content.charged(); ++k) add_charged<Algebra::doublet>(k, site, values);
    for (int g = 0; g < content.u1_fields; ++g) add_u1(g, site, values);
    for (int i = 0; i < 3 * content.su2_fields; ++i) {
      values[core_electric] +=
          su2_electric * dot(state.kinetic_momentum(content, i, site.offset), state.link_velocity(content, i, site));
      values[core_magnetic] +=
          su2_magnetic *
          state.times_function(content, content.su2(), trace_deficit(state.plaquette(content, i, site)), i, site);
    }
    const Array<V, 2> weight_and_potential = core(state.fields, content, site);
    values[core_potential] = weight_and_potential[1];
    TEMPLAT_UNROLL
    for (int k = 0; k < count; ++k) values[k] *= weight_and_potential[0];
    return values;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void add_singlet(int f, const Site& site, Array<V, count>& values) const {
    if (is_counted != nullptr && is_counted[f] == 0) return;
    const V half =
        metric.first == nullptr ? in_all_lanes<V>(0.5) : T(0.5) * metric(content.metric_entry(f, f), site.offset);
    values[core_kinetic] += half * state.momenta(f, site.offset) * state.momenta(f, site.offset);
    values[core_gradient] += half * stencil.template gradients_squared<1>(site, state.fields, f)[0];
    // The rest of its row of a full metric.
    for (int other = content.begin_of_metric_row(f); other < content.end_of_metric_row(f); ++other) {
      if (other == f) continue;
      const V entry = T(0.5) * metric(content.metric_entry(f, other), site.offset);
      values[core_kinetic] += entry * state.momenta(f, site.offset) * state.momenta(other, site.offset);
      TEMPLAT_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        values[core_gradient] += entry * (state.fields(f, stencil.next(site, axis)) - state.fields(f, site.offset)) *
                                 (state.fields(other, stencil.next(site, axis)) - state.fields(other, site.offset));
    }
  }

  template <Algebra Which>
  KOKKOS_FORCEINLINE_FUNCTION void add_charged(int k, const Site& site, Array<V, count>& values) const {
    if (is_counted != nullptr && is_counted[content.singlets + k] == 0) return;
    const auto ahead = state.template differences<Which>(content, k, site);
    values[core_kinetic] +=
        norm_squared(state.momenta.template multiplet<Which>(content.charged_array(k), site.offset));
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) values[core_gradient] += norm_squared(ahead[i]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_u1(int g, const Site& site, Array<V, count>& values) const {
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const V magnetic = state.magnetic(content.u1_array(g), i, site);
      values[core_electric] +=
          state.momenta(content.u1_array(g, i), site.offset) * state.u1_velocity(content, g, i, site);
      values[core_magnetic] += state.times_function(content, g, magnetic * magnetic, i, site);
    }
  }
};

/// A set with the content of `Model`, all of whose scalars count, and with the nearest-neighbour stencil. It has no
/// loop or branch.
template <typename Model, typename Quantities>
struct OfKnownModel : Quantities {
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Site& site) const {
    constexpr GaugeContent content = content_of<Model>();
    Quantities known = *this;
    known.content = content;
    if constexpr (requires { known.stencil; }) {
      known.stencil.weights.radius = 1;
      known.metric = {};
      known.is_counted = nullptr;
    }
    return known(site);
  }
};

}  // namespace templat::detail
