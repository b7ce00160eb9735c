#pragma once

// The arithmetic of one site. Every way of sweeping uses these, and so gets the same bits.

#include "templat/cosmology/stepping/drift.hpp"
#include "templat/cosmology/stepping/momentum_step.hpp"
#include "templat/physics/scalars/force.hpp"
#include "templat/physics/scalars/potential_at.hpp"
#include "templat/physics/scalars/sweep_kernels.hpp"

namespace templat::detail {

/// Minus the second difference. Subtracting first keeps small fluctuations accurate on top of a large mean, and
/// with this sign an x86 subtracts straight from memory.
template <typename T>
KOKKOS_FORCEINLINE_FUNCTION T excess(T centre, T below, T above) {
  return (centre - below) + (centre - above);
}

/// From the neighbours below and above along each axis in turn.
template <typename T>
KOKKOS_FORCEINLINE_FUNCTION T laplacian_of(T centre, const Array<T, 6>& around) {
  return -(excess(centre, around[0], around[1]) +
           (excess(centre, around[2], around[3]) + excess(centre, around[4], around[5])));
}

struct NoChange {
  template <typename T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(T& /*pi*/) const {}
};

/// Without `SumsAhead`, the sums must be due where the first part of the kick ends.
template <typename T, bool SumsAhead = true>
struct MomentumKick {
  ScalarForce<T> force_of;
  KickDurations<T> durations;

  explicit MomentumKick(const SweepPass& pass) : force_of(*pass.universe, pass.kick.a), durations(pass) {}

  /// Returns the momentum for the sums. `between` may then change the momentum at the time of the field.
  template <typename Between = NoChange>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T& pi, T laplacian, T slope, const Between& between = {}) const {
    const T force = force_of(laplacian, slope);
    T level = multiply_add(durations.to_level, force, pi);
    const T summed = SumsAhead ? multiply_add(durations.to_sums, force, level) : level;
    between(level);
    pi = multiply_add(durations.to_store, force, level);
    return summed;
  }
};

/// Takes a momentum that leads back to the time of the field.
template <typename T>
struct LevelMomentum {
  ScalarForce<T> force_of;
  T minus_lead;

  explicit LevelMomentum(const Observation& state)
      : force_of(*state.universe, state.moment.a), minus_lead(static_cast<T>(-state.moment.momentum_lead)) {}

  KOKKOS_FORCEINLINE_FUNCTION T operator()(T pi, T laplacian, T slope) const {
    return multiply_add(minus_lead, force_of(laplacian, slope), pi);
  }
};

template <typename T>
KOKKOS_FORCEINLINE_FUNCTION T forward_gradient_squared(T centre, const Array<T, 6>& around) {
  return pow<2>(around[1] - centre) + pow<2>(around[3] - centre) + pow<2>(around[5] - centre);
}

/// In the order of MomentSum.
KOKKOS_FORCEINLINE_FUNCTION Array<double, moment_sums> moment_terms(double phi, double pi, double gradient_squared) {
  return {phi, pi, phi * phi, pi * pi, gradient_squared};
}

template <typename Model, typename T, bool Damps = false, bool SumsAhead = true>
struct SiteKick {
  using Values = Array<T, Model::scalars>;
  static constexpr int sums = sweep_sums + (Damps ? damped_sums : 0);

  Model model;
  MomentumKick<T, SumsAhead> kick;
  Array<Dampings, Damps ? Model::scalars : 0> dampings;

  SiteKick(const Model& its_model, const SweepPass& pass) : model(its_model), kick(pass) {
    std::copy_n(pass.dampings.begin(), dampings.size(), dampings.values);
  }

  /// Kicks `pi`, and returns the site's terms of the sums. noise(field, half) gives Damping::noise_at.
  template <typename Noise = int>
  KOKKOS_FORCEINLINE_FUNCTION Array<double, sums> operator()(const Values& phi, const Values& laplacian, Values& pi,
                                                             const Noise& noise = {}) const {
    return with_potential(potential_at(model, phi), phi, laplacian, pi, noise);
  }

  /// The same, given the `value` and the `gradient` of the potential.
  template <typename Potential, typename Noise>
  KOKKOS_FORCEINLINE_FUNCTION Array<double, sums> with_potential(const Potential& potential, const Values& phi,
                                                                 const Values& laplacian, Values& pi,
                                                                 [[maybe_unused]] const Noise& noise) const {
    Array<double, sums> terms{};
    T pi_squared = 0;
    T damped_squared = 0;
    T gradient_squared = 0;
    TEMPLAT_UNROLL
    for (int f = 0; f < Model::scalars; ++f) {
      T summed;
      if constexpr (Damps) {
        summed = kick(pi[f], laplacian[f], potential.gradient[f], [&](T& level) {
          terms[sweep_sums + first_loss] += dampings[f][0](level, noise(f, 0));
          terms[sweep_sums + second_loss] += dampings[f][1](level, noise(f, 1));
          damped_squared = multiply_add(level, level, damped_squared);
        });
      } else {
        summed = kick(pi[f], laplacian[f], potential.gradient[f]);
      }
      pi_squared = multiply_add(summed, summed, pi_squared);
      gradient_squared = multiply_add(-phi[f], laplacian[f], gradient_squared);
    }
    terms[kinetic_sum] = pi_squared;
    terms[gradient_sum] = gradient_squared;
    terms[potential_sum] = potential.value;
    if constexpr (Damps) terms[sweep_sums + damped_pi_squared] = damped_squared;
    return terms;
  }
};

}  // namespace templat::detail
