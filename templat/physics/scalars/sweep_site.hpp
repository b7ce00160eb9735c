#pragma once

// The arithmetic of one site. Every way of sweeping uses these, and so gets the same bits.

#include "templat/cosmology/stepping/drift.hpp"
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

template <typename T>
struct MomentumKick {
  ScalarForce<T> force_of;
  T first;
  T second;

  explicit MomentumKick(const SweepPass& pass)
      : force_of(*pass.universe, pass.kick.a),
        first(static_cast<T>(pass.kick.first)),
        second(static_cast<T>(pass.kick.second)) {}

  /// Returns the momentum between the two kicks.
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T& pi, T laplacian, T slope) const {
    const T force = force_of(laplacian, slope);
    const T halfway = multiply_add(first, force, pi);
    pi = multiply_add(second, force, halfway);
    return halfway;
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

template <typename Model, typename T>
struct SiteKick {
  using Values = Array<T, Model::scalars>;

  Model model;
  MomentumKick<T> kick;

  SiteKick(const Model& its_model, const SweepPass& pass) : model(its_model), kick(pass) {}

  /// Kicks `pi`, and returns the site's terms of the sweep's sums.
  KOKKOS_FORCEINLINE_FUNCTION Array<double, sweep_sums> operator()(const Values& phi, const Values& laplacian,
                                                                   Values& pi) const {
    const auto potential = potential_at(model, phi);
    T pi_squared = 0;
    T gradient_squared = 0;
    TEMPLAT_UNROLL
    for (int f = 0; f < Model::scalars; ++f) {
      const T halfway = kick(pi[f], laplacian[f], potential.gradient[f]);
      pi_squared = multiply_add(halfway, halfway, pi_squared);
      gradient_squared = multiply_add(-phi[f], laplacian[f], gradient_squared);
    }
    return {pi_squared, gradient_squared, potential.value};
  }
};

}  // namespace templat::detail
