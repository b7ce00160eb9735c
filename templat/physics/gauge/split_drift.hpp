#pragma once

// The drift of a model with kinetic functions or masses under leapfrog and Verlet. The velocities of the gauge fields
// hold the scalars, so a drift by h is split into three parts, each of which is exact:
//   the real scalars move by h / 2;
//   the fields with a coupling move by h, and the momenta of the real scalars gain h T (see coupling_forces.hpp);
//   the real scalars move by h / 2 again.
// The engine drifts the other fields as usual.

#include "templat/cosmology/stepping/kick_kernels.hpp"
#include "templat/physics/gauge/coupling_forces.hpp"
#include "templat/physics/gauge/links.hpp"
#include "templat/physics/scalars/force.hpp"

namespace templat::detail {

/// It works in place, on the arrays or in scratch memory. Every kernel that drifts uses it, and so gets the same bits.
template <typename Model, typename T>
class SplitDrift {
  using V = Lanes<T>;
  static constexpr int singlets = content_of<Model>().singlets;
  static constexpr int field_arrays = content_of<Model>().field_arrays();

 public:
  SplitDrift(const GaugeFields& fields, const Drift& drift)
      : forces_(fields, drift.a),
        duration_(T(drift.duration)),
        of_scalars_(T(drift.duration * scalar_velocity(fields.universe())(drift.a))),
        of_potentials_(T(drift.duration * std::pow(drift.a, fields.universe().units.alpha - 1))),
        of_links_(T(drift.duration * link_rate(fields, drift.a))) {}

  /// The first part, which is also the last.
  KOKKOS_FORCEINLINE_FUNCTION void move_scalars(const GaugeState<T>& state, const Site& site) const {
    TEMPLAT_UNROLL
    for (int f = 0; f != singlets; ++f)
      state.fields.store(f, site,
                         add_scaled(T(0.5) * of_scalars_, state.momenta(f, site.offset), state.fields(f, site.offset)));
  }

  /// The other two, with the `couplings` that the first has left. Of its neighbours it reads only f and the momenta of
  /// the gauge fields.
  KOKKOS_FORCEINLINE_FUNCTION void finish(const GaugeState<T>& state, const Site& site,
                                          const SiteCouplings<Model, T>& couplings) const {
    constexpr GaugeContent content = content_of<Model>();
    Array<V, singlets> pushes{};
    forces_.add_of_momenta(state, site, couplings, pushes);
    // All is read before anything is stored, so that the compiler keeps the velocities that T has needed.
    Array<V, field_arrays> moved;
    TEMPLAT_UNROLL
    for (int g = 0; g != content.u1_fields; ++g) move_u1(state, g, site, couplings, moved);
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (!content.with_function.has(content.su2())) continue;
      const Su2<V> link =
          turned(state.link(content, axis, site.offset), of_links_, state.link_velocity(content, axis, site));
      TEMPLAT_UNROLL
      for (int c = 0; c < 4; ++c) moved[content.link_array(axis) + c] = link[c];
    }
    TEMPLAT_UNROLL
    for (int c = singlets; c != field_arrays; ++c)
      if (content.is_split(c)) state.fields.store(c, site, moved[c]);
    TEMPLAT_UNROLL
    for (int f = 0; f != singlets; ++f)
      state.momenta.store(f, site, add_scaled(duration_, pushes[f], state.momenta(f, site.offset)));
    move_scalars(state, site);
  }

 private:
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void move_u1(const GaugeState<T>& state, int g, const Site& site,
                                           const SiteCouplings<Model, T>& couplings, Array<V, Count>& moved) const {
    constexpr GaugeContent content = content_of<Model>();
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      if (const int c = content.u1_array(g, axis); content.with_function.has(g))
        moved[c] = add_scaled(of_potentials_, state.u1_velocity(content, g, axis, site), state.fields(c, site.offset));
    if (const int c = content.theta_array(g); content.with_mass.has(g))
      moved[c] =
          add_scaled(of_scalars_, forces_.theta_velocity(state, g, site, couplings), state.fields(c, site.offset));
  }

  CouplingForces<Model, T> forces_;
  T duration_;
  T of_scalars_;
  T of_potentials_;
  T of_links_;
};

/// One of the passes of a drift on the arrays.
template <typename Model, typename T, CouplingPass Which>
struct CouplingKernel {
  using Couplings = SiteCouplings<Model, T>;
  static constexpr int sums = 0;
  static constexpr int couplings = content_of<Model>().couplings();
  static constexpr int field_arrays = content_of<Model>().field_arrays();

  Model model;
  GaugeState<T> state;
  SplitDrift<Model, T> drift;
  PositivityCheck check;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 0> operator()(const Site& site) const {
    if constexpr (Which == CouplingPass::begin_drift) drift.move_scalars(state, site);
    const Couplings found = Couplings::at(model, state.fields, site.offset).checked(check, site);
    if constexpr (Which == CouplingPass::finish_drift) {
      drift.finish(state, site, found);
    } else {
      TEMPLAT_UNROLL
      for (int c = 0; c < couplings; ++c) state.derived.store(c, site, found.value(c));
    }
    return {};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    constexpr GaugeContent content = content_of<Model>();
    const bool finishes = Which == CouplingPass::finish_drift;
    state.fields.prefetch(0, finishes ? field_arrays : content.singlets, offset);
    state.momenta.prefetch(0, finishes ? content.link_momentum_array(3 * content.su2_fields) : content.singlets,
                           offset);
    state.derived.prefetch(0, couplings, finishes ? offset + plane : offset);
  }

  void after_row(std::int64_t offset, std::int64_t length) const {
    if constexpr (Which == CouplingPass::finish_drift)
      state.fields.wrap_row(0, field_arrays, offset, length);
    else
      state.derived.wrap_row(0, couplings, offset, length);
  }
};

template <typename T, typename Model>
KickKernel coupling_kernel(const Model& model, const GaugeFields& fields, CouplingPass which, const Drift& drift) {
  const auto make = [&]<CouplingPass Which>() {
    return at_sites<T>(
        couplings_kernel, fields.state.grid(),
        CouplingKernel<Model, T, Which>{model, GaugeState<T>(fields), SplitDrift<Model, T>(fields, drift),
                                        fields.state.positivity.check()});
  };
  return which == CouplingPass::write         ? make.template operator()<CouplingPass::write>()
         : which == CouplingPass::begin_drift ? make.template operator()<CouplingPass::begin_drift>()
                                              : make.template operator()<CouplingPass::finish_drift>();
}

}  // namespace templat::detail
