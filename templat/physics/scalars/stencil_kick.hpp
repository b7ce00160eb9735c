#pragma once

// The kick of real scalars with any stencil: the force of force.hpp, with xi R phi added to dV/dphi. A potential has
//   static constexpr int batch: its number of fields, or 1 if only the run knows that; int fields() const;
//   at(field_at), which gives value() and slope(f, phi_f) at a site from field_at(f).
// A quadratic one says so with a member type `Quadratic`, and has slopes<Count>(first) too. The kick then takes the
// value from those.

#include "templat/cosmology/measure/quantities.hpp"
#include "templat/cosmology/stepping/drift.hpp"
#include "templat/cosmology/stepping/kick_kernels.hpp"
#include "templat/cosmology/stepping/momentum_step.hpp"
#include "templat/numerics/stencil.hpp"
#include "templat/physics/scalars/force.hpp"
#include "templat/physics/scalars/scalar_fields.hpp"

namespace templat::detail {

template <typename Potential>
concept HasFixedCount = requires {
  typename std::integral_constant<int, Potential::fields()>;
};

/// It is a kernel of site_sweep.hpp, and one of staged_sweep.hpp, which may drift the fields as it stages them.
/// `Radius` is 0 if the stencil's is to be read at run time.
template <typename Potential, typename T, int Radius, bool Marches>
class SingletKick {
  using V = Lanes<T>;
  static constexpr int batch = Potential::batch;
  static constexpr bool is_quadratic = requires { typename Potential::Quadratic; };
  /// A lane loads all fields a plane early, and stages their momenta too. Otherwise it loads a few at a time.
  static constexpr bool holds_all = HasFixedCount<Potential> && batch <= 2;
  static constexpr int held = holds_all ? batch : 8;
  using Step = MomentumStep<T, Marches, Marches && holds_all>;

 public:
  static constexpr int sums = 3;
  static constexpr int resident_teams = batch <= 2 ? 2 : 1;
  static constexpr Staging staging =
      holds_all ? Staging{.most_lanes = 768,
                          .resident_teams = 1,
                          .sites_per_lane = 1,
                          .loads_early = true,
                          .stages_early = true}
                : Staging{.most_lanes = 256, .resident_teams = batch == 1 ? 2 : 1, .sites_per_lane = 2};

  SingletKick(const Potential& potential, const ScalarFields& scalars, const KernelPass& pass)
      : potential_(potential),
        stencil_(pass.state.grid(), scalars.universe().geometry.radius),
        fields_(ArraySet<T>::of(pass.source)),
        step_(pass),
        drift_(drift_weights(pass.drifts, scalar_velocity(scalars.universe()))),
        drifts_(pass.drifts_itself),
        force_(scalars.universe(), pass.kick.a) {
    const Universe& universe = scalars.universe();
    if (pass.stage != nullptr) stage_weight_ = static_cast<T>(pass.stage->dt * scalar_velocity(universe)(pass.kick.a));
    const double ricci = pass.stage != nullptr ? pass.stage->ricci : universe.expansion.prescribed_ricci(pass.kick.a);
    for (int f = 0; f < std::min<int>(batch, std::ssize(scalars.physics.xis)); ++f)
      curvature_masses_[f] = static_cast<T>(ricci * scalars.physics.xis[f]);
    gradient_weight_ = static_cast<T>(0.5 / std::pow(universe.geometry.dx, 2));
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> operator()(const Site& site) const {
    return kick(
        site,
        [&](int f, int axis, int steps) {
          return fields_(f, steps == 0 ? site.offset : stencil_.at(site, axis, steps));
        },
        [&](int f) { return step_.momenta(f, site.offset); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    fields_.prefetch(0, potential_.fields(), offset + stencil_.weights.radius * plane);
    step_.momenta.prefetch(0, potential_.fields(), offset);
    step_.prefetch_registers(0, potential_.fields(), offset);
  }

  struct Loaded {
    Array<V, held> fields;
    Array<V, held> momenta;
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int radius() const { return Radius > 0 ? Radius : stencil_.weights.radius; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int staged_values() const { return staged_for(potential_.fields()); }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int staged_for(int fields) { return holds_all ? 2 * fields : fields; }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Loaded load(std::int64_t offset, bool /*is_own*/, int first = 0) const {
    Loaded loaded{};
    TEMPLAT_UNROLL
    for (int c = 0; c < held; ++c) {
      if (first + c >= potential_.fields()) continue;
      loaded.fields[c] = fields_(first + c, offset);
      if (drifts_ || holds_all) loaded.momenta[c] = step_.momenta(first + c, offset);
    }
    return loaded;
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_loads(std::int64_t offset) const {
    fields_.prefetch(0, potential_.fields(), offset);
    step_.momenta.prefetch(0, potential_.fields(), offset);
  }

  KOKKOS_FORCEINLINE_FUNCTION void stage(Loaded loaded, std::int64_t offset, bool is_own, T* values) const {
    for (int first = 0; first < potential_.fields(); first += held) {
      if (first > 0) loaded = load(offset, is_own, first);
      TEMPLAT_UNROLL
      for (int c = 0; c < held; ++c) {
        if (first + c >= potential_.fields()) continue;
        const V field = drifts_ ? drift_(loaded.fields[c], loaded.momenta[c]) : loaded.fields[c];
        values[first + c] = first_lane_of(field);
        if constexpr (holds_all) values[batch + c] = first_lane_of(loaded.momenta[c]);
        if (drifts_ && is_own) step_.new_fields.store(first + c, {.offset = offset, .count = 1}, field);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> operator()(const Site& site, const Staged<T>& staged) const {
    return kick(
        site, [&](int f, int axis, int steps) { return staged.values()(f, staged.at(axis, steps)); },
        [&](int f) { return holds_all ? staged.values(batch)(f, staged.at(0, 0)) : step_.momenta(f, site.offset); });
  }

 private:
  struct Totals {
    V kinetic{};
    V gradient{};
    V virial{};
  };

  template <typename ValueAt, typename MomentumOf>
  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> kick(const Site& site, const ValueAt& value_at,
                                                  const MomentumOf& momentum_of) const {
    const auto local = potential_.at([&](int f) { return value_at(f, 0, 0); });
    Totals totals;
    int first = 0;
    // The rows of a matrix share their loads.
    constexpr int rows = 4;
    if constexpr (is_quadratic)
      for (; first + rows <= potential_.fields(); first += rows)
        kick<rows>(first, site, local, value_at, momentum_of, totals);
    for (; first < potential_.fields(); first += batch) kick<batch>(first, site, local, value_at, momentum_of, totals);
    return {T(0.5) * totals.kinetic, gradient_weight_ * totals.gradient,
            is_quadratic ? T(0.5) * totals.virial : local.value()};
  }

  /// The fields from `first` on.
  template <int Count, typename Local, typename ValueAt, typename MomentumOf>
  KOKKOS_FORCEINLINE_FUNCTION void kick(int first, const Site& site, const Local& local, const ValueAt& value_at,
                                        const MomentumOf& momentum_of, Totals& totals) const {
    Array<V, Count> slopes;
    if constexpr (is_quadratic) slopes = local.template slopes<Count>(first);
    Array<V, Count> momenta;
    TEMPLAT_UNROLL
    for (int c = 0; c < Count; ++c) momenta[c] = momentum_of(first + c);
    typename Step::template Registers<Count> registers;
    if constexpr (HasFixedCount<Potential>) registers = step_.template load_registers<Count>(first, site);
    Array<V, Count> centre;
    Array<V, Count> forces;
    Array<T, Count> weights;
    TEMPLAT_UNROLL
    for (int c = 0; c < Count; ++c) {
      const int f = first + c;
      centre[c] = value_at(f, 0, 0);
      const auto around = stencil_.template differences<Radius>(
          centre[c], [&](int axis, int steps) { return value_at(f, axis, steps); });
      if constexpr (!is_quadratic) slopes[c] = local.slope(f, centre[c]);
      if constexpr (HasFixedCount<Potential>) slopes[c] = add_scaled(curvature_masses_[c], centre[c], slopes[c]);
      forces[c] = force_(around.laplacian, slopes[c]);
      weights[c] = stage_weight_;
      totals.gradient += around.gradient_squared;
      totals.virial = multiply_add(centre[c], slopes[c], totals.virial);
    }
    const auto kicked = step_(first, site, momenta, forces, weights, HasFixedCount<Potential> ? &registers : nullptr);
    TEMPLAT_UNROLL
    for (int c = 0; c < Count; ++c) {
      if (Marches && step_.completes)
        step_.new_fields.store(first + c, site, add_scaled(step_.advance, kicked.field_changes[c], centre[c]));
      totals.kinetic = multiply_add(kicked.summed[c], kicked.summed[c], totals.kinetic);
    }
  }

  Potential potential_;
  Stencil<T> stencil_;
  ArraySet<T> fields_;
  Step step_;
  SiteDrift<T> drift_;
  bool drifts_;
  ScalarForce<T> force_;
  T stage_weight_ = 0;
  Array<T, batch> curvature_masses_{};  ///< xi R. Only a model with a fixed number of fields can have one.
  T gradient_weight_;
};

/// Whether a GPU can stage all the fields.
template <typename T, typename Potential>
bool can_stage_singlets(const ScalarFields& scalars) {
  using Kernel = SingletKick<Potential, T, 0, true>;
  return StagedSweep<T, Kernel>::problem(scalars.state.grid(), scalars.universe().geometry.radius,
                                         Kernel::staged_for(scalars.physics.content.singlets))
      .has_tiles();
}

template <typename T, bool Marches, typename Potential>
KickKernel kick_singlets(const Potential& potential, const ScalarFields& scalars, const KernelPass& pass) {
  constexpr const char* label = "general.kick";
  if constexpr (Marches) {
    // The commonest wide stencil has a kernel of its own, with fewer instructions.
    if constexpr (on_gpu && HasFixedCount<Potential>)
      if (pass.copies && pass.stage == nullptr && scalars.universe().geometry.radius == 2)
        return with_staging<T>(label, pass, SingletKick<Potential, T, 2, true>(potential, scalars, pass));
    // A CPU that stands in for a GPU can write a second copy only in this way.
    if (pass.copies && (pass.stage == nullptr || !on_gpu))
      return with_staging<T>(label, pass, SingletKick<Potential, T, 0, true>(potential, scalars, pass));
    // With the radius known at compile time, all loads are in flight at once.
    if constexpr (on_gpu)
      if (scalars.universe().geometry.radius == 1)
        return at_sites<T>(label, pass, SingletKick<Potential, T, 1, true>(potential, scalars, pass));
  }
  return at_sites<T>(label, pass, SingletKick<Potential, T, 0, on_gpu>(potential, scalars, pass));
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
    sum_rows<T>(
        "general.moments", state.grid(), state.sites().whole, sink,
        Several<CoupledTerms>{{potential, Stencil<T>(state.grid(), geometry.radius), ArraySet<T>::of(scalars.fields()),
                               ArraySet<T>::of(scalars.momenta()), scalars.xis.data<T>(),
                               static_cast<T>(0.5 / std::pow(geometry.dx, 2)), static_cast<T>(weight)}});
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    fields.prefetch(0, Potential::batch, offset + plane);
    momenta.prefetch(0, Potential::batch, offset);
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, sums> operator()(const Site& site) const {
    // All loads come before the first branch, so that they travel together.
    const Array<V, Potential::batch> phis = fields.template values<Potential::batch>(0, site.offset);
    const Array<V, Potential::batch> pis = momenta.template values<Potential::batch>(0, site.offset);
    const Array<V, Potential::batch> gradients = stencil.template gradients_squared<Potential::batch>(site, fields);
    constexpr int coupled = scalar_sums;
    const auto local = potential.at([&](int f) { return phis[f]; });
    Array<V, sums> terms{};
    terms[potential_sum] = weight * local.value();
    TEMPLAT_UNROLL
    for (int f = 0; f < Potential::batch; ++f) {
      const V phi = phis[f];
      const V pi = pis[f];
      const V kinetic = T(0.5) * pi * pi;
      const V gradient = gradient_weight * gradients[f];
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
