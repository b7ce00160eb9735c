#pragma once

// The kick of real scalars with any stencil: the force of force.hpp, with xi R phi added to dV/dphi. A potential has
//   static constexpr int batch: its number of fields, or 1 if only the run knows that; int fields() const;
//   at(field_at), which gives value() and slope(f, phi_f) at a site from field_at(f).

#include "templat/cosmology/measure/quantities.hpp"
#include "templat/cosmology/stepping/drift.hpp"
#include "templat/cosmology/stepping/momentum_step.hpp"
#include "templat/cosmology/stepping/stage_update.hpp"
#include "templat/numerics/stencil.hpp"
#include "templat/physics/scalars/force.hpp"
#include "templat/physics/scalars/scalar_fields.hpp"

namespace templat::detail {

template <typename Potential>
concept HasFixedCount = requires {
  typename std::integral_constant<int, Potential::fields()>;
};

/// With `Drifts`, it drifts each value as it loads it. `Radius` is 0 if the stencil's is to be read at run time.
template <typename Potential, typename T, int Radius, bool Drifts>
class SingletKick {
  using V = Lanes<T>;
  static constexpr int batch = Potential::batch;
  /// A wide stencil is bound by its loads, so it keeps its sites along axis 0 in registers, if they fit.
  static constexpr bool keeps_column = Drifts && Radius > 1 && HasFixedCount<Potential>&& batch <= 4;

 public:
  using Column = Array<Array<V, 2 * Radius + 1>, keeps_column ? batch : 1>;

  static constexpr int sums = 3;
  static constexpr int resident_teams = batch <= 2 ? 2 : 1;

  static void launch(const Potential& potential, const ScalarPass& pass) {
    sweep_sites<T>(pass.tuning, "general.kick", pass.fields.state.grid(), pass.kicked, SingletKick(potential, pass),
                   pass.sink);
  }

  /// As the site before this one would have left it.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Column start_column([[maybe_unused]] const Site& site) const {
    Column column{};
    if constexpr (keeps_column) {
      TEMPLAT_UNROLL
      for (int at = 0; at < batch * 2 * Radius; ++at)
        column[at % batch][at / batch + 1] = field(at % batch, stencil_.at(site, 0, at / batch - Radius));
    }
    return column;
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> operator()(const Site& site,
                                                        [[maybe_unused]] Column* column = nullptr) const {
    if constexpr (keeps_column) {
      TEMPLAT_UNROLL
      for (int f = 0; f < batch; ++f) {
        TEMPLAT_UNROLL
        for (int at = 0; at < 2 * Radius; ++at) (*column)[f][at] = (*column)[f][at + 1];
        (*column)[f][2 * Radius] = field(f, stencil_.at(site, 0, Radius));
      }
    }
    const auto value_at = [&](int f, int axis, int steps) {
      if (keeps_column && axis == 0) return (*column)[f][Radius + steps];
      return field(f, steps == 0 ? site.offset : stencil_.at(site, axis, steps));
    };
    const auto local = potential_.at([&](int f) { return value_at(f, 0, 0); });
    V kinetic{};
    V gradient{};
    for (int first = 0; first < potential_.fields(); first += batch) {
      Array<V, batch> centre;
      Array<V, batch> forces;
      TEMPLAT_UNROLL
      for (int c = 0; c < batch; ++c) {
        const int f = first + c;
        centre[c] = value_at(f, 0, 0);
        const auto around = stencil_.template differences<Radius>(
            centre[c], [&](int axis, int steps) { return value_at(f, axis, steps); });
        const V slope = add_scaled(ricci_ * xis_[f], centre[c], local.slope(f, centre[c]));
        forces[c] = force_(around.laplacian, slope);
        gradient += around.gradient_squared;
      }
      const Array<V, batch> momenta =
          on_gpu && !Drifts && whole_stage_ ? take_stage(first, site, centre, forces) : step_(first, site, forces);
      TEMPLAT_UNROLL
      for (int c = 0; c < batch; ++c) {
        if constexpr (Drifts) new_fields_.store(first + c, site, centre[c]);
        kinetic = multiply_add(momenta[c], momenta[c], kinetic);
      }
    }
    return {T(0.5) * kinetic, gradient_weight_ * gradient, local.value()};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    const std::int64_t ahead = offset + stencil_.weights.radius * plane;
    fields_.prefetch(0, potential_.fields(), ahead);
    step_.prefetch(0, potential_.fields(), Drifts ? ahead : offset);
    if (whole_stage_ && update_.keep != 0) update_.field_changes.prefetch(0, potential_.fields(), offset);
  }

 private:
  SingletKick(const Potential& potential, const ScalarPass& pass)
      : potential_(potential),
        stencil_(pass.fields.state.grid(), pass.fields.universe().geometry.radius),
        fields_(ArraySet<T>::of(pass.fields.fields())),
        new_fields_(ArraySet<T>::of(pass.fields.group.spare_fields)),
        xis_(pass.fields.xis.data<T>()),
        step_(pass, pass.fields.state, pass.fields.group),
        drift_(drift_weights(pass.drifts, scalar_velocity(pass.fields.universe()))),
        whole_stage_(pass.fused && pass.stage != nullptr),
        force_(pass.fields.universe(), pass.kick.a) {
    const Universe& universe = pass.fields.universe();
    if (whole_stage_) update_ = {pass.fields.group, *pass.stage, scalar_velocity(universe)(pass.kick.a)};
    ricci_ =
        static_cast<T>(pass.stage != nullptr ? pass.stage->ricci : universe.expansion.prescribed_ricci(pass.kick.a));
    gradient_weight_ = static_cast<T>(0.5 / std::pow(universe.geometry.dx, 2));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V field(int f, std::int64_t offset) const {
    if constexpr (Drifts)
      return drift_(fields_(f, offset), step_.momenta(f, offset));
    else
      return fields_(f, offset);
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, batch> take_stage(int first, const Site& site, const Array<V, batch>& centre,
                                                         const Array<V, batch>& forces) const {
    Array<V, batch> momenta;
    Array<V, batch> of_fields;
    Array<V, batch> of_momenta;
    TEMPLAT_UNROLL
    for (int c = 0; c < batch; ++c) {
      momenta[c] = step_.momenta(first + c, site.offset);
      of_fields[c] = update_.field_change(first + c, site, momenta[c]);
      of_momenta[c] = step_.change(first + c, site, forces[c]);
    }
    TEMPLAT_UNROLL
    for (int c = 0; c < batch; ++c) {
      update_.store(first + c, site, momenta[c], of_fields[c], of_momenta[c]);
      if (!update_.last) step_.target.store(first + c, site, of_momenta[c]);
      new_fields_.store(first + c, site, add_scaled(update_.advance, of_fields[c], centre[c]));
    }
    return momenta;
  }

  Potential potential_;
  Stencil<T> stencil_;
  ArraySet<T> fields_;
  ArraySet<T> new_fields_;
  const T* xis_;
  MomentumStep<T> step_;
  StageUpdate<T> update_{};
  SiteDrift<T> drift_;
  bool whole_stage_;
  ScalarForce<T> force_;
  T ricci_;
  T gradient_weight_;
};

/// A GPU needs the radius at compile time, to have all its loads in flight.
template <typename T, typename Potential>
void kick_singlets(const Potential& potential, const ScalarPass& pass) {
  if constexpr (on_gpu) {
    constexpr std::array launches{
        &SingletKick<Potential, T, 1, false>::launch, &SingletKick<Potential, T, 0, false>::launch,
        &SingletKick<Potential, T, 0, false>::launch, &SingletKick<Potential, T, 1, true>::launch,
        &SingletKick<Potential, T, 2, true>::launch,  &SingletKick<Potential, T, 3, true>::launch};
    launches[(pass.fused && pass.stage == nullptr ? 3 : 0) + pass.fields.universe().geometry.radius - 1](potential,
                                                                                                         pass);
  } else {
    SingletKick<Potential, T, 0, false>::launch(potential, pass);
  }
}

/// The terms of the ScalarSums, times `weight`, and then those of the CoupledSums.
template <typename Potential, typename T>
struct CoupledTerms {
  using V = Lanes<T>;
  static constexpr int sums = int{scalar_sums} + int{coupled_sums};

  Potential potential;
  Stencil<T> stencil;
  ArraySet<T> fields;
  ArraySet<T> momenta;
  const T* xis;
  T gradient_weight;
  T weight;

  static void launch(const Potential& potential, const ScalarFields& scalars, double weight, const ExactSink& sink) {
    const State& state = scalars.state;
    const Geometry& geometry = scalars.universe().geometry;
    sweep_sites<T>("general.moments", state.decomposition(), state.grid(), state.sites().whole,
                   CoupledTerms{potential, Stencil<T>(state.grid(), geometry.radius), ArraySet<T>::of(scalars.fields()),
                                ArraySet<T>::of(scalars.momenta()), scalars.xis.data<T>(),
                                static_cast<T>(0.5 / std::pow(geometry.dx, 2)), static_cast<T>(weight)},
                   sink);
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> operator()(const Site& site) const {
    constexpr int coupled = scalar_sums;
    const auto local = potential.at([&](int f) { return fields(f, site.offset); });
    Array<V, sums> terms{};
    terms[potential_sum] = weight * local.value();
    TEMPLAT_UNROLL
    for (int f = 0; f < Potential::batch; ++f) {
      const V phi = fields(f, site.offset);
      const V pi = momenta(f, site.offset);
      const V kinetic = T(0.5) * pi * pi;
      const V gradient = gradient_weight * stencil.differences(site, fields, f).gradient_squared;
      terms[kinetic_sum] += weight * kinetic;
      terms[gradient_sum] += weight * gradient;
      terms[coupled + xi_kinetic] += xis[f] * kinetic;
      terms[coupled + xi_gradient] += xis[f] * gradient;
      terms[coupled + xi_virial] += xis[f] * phi * local.slope(f, phi);
      terms[coupled + xi_square] += xis[f] * phi * phi;
      terms[coupled + xi_product] += xis[f] * phi * pi;
      terms[coupled + xi_trace_square] += xis[f] * (6 * xis[f] - 1) * phi * phi;
    }
    return terms;
  }
};

}  // namespace templat::detail
