#pragma once

// The coupling phi F F~ of the first real scalar to the first U(1) field (Figueroa and Shaposhnikov, arXiv:1705.09629).

#include "templat/physics/gauge/gauge_site.hpp"

namespace templat::detail {

template <typename T>
struct AxionForces {
  using V = Lanes<T>;

  bool acts_back = false;
  /// Of the coupled field's energy in the sums that drive the expansion. It is 0 until that field acts back.
  T energy_weight = 1;
  T on_axion = 0;
  T of_velocity = 0;
  T of_gradient = 0;

  /// Outside a Runge-Kutta stage, a pass only takes the sums.
  AxionForces(const GaugeFields& fields, const Pass& pass) {
    if (pass.stage == nullptr) return;
    const Universe& universe = fields.universe();
    const double c = fields.axion_coupling / universe.geometry.dx;
    const double alpha = universe.units.alpha;
    acts_back = pass.stage->step_time > fields.linear_until + 1e-6 * pass.stage->dt;
    energy_weight = acts_back ? 1 : 0;
    on_axion = static_cast<T>(c / universe.beta() * std::pow(pass.kick.a, alpha - 1));
    of_velocity = static_cast<T>(-c / 2 * std::pow(pass.kick.a, alpha - 3));
    of_gradient = static_cast<T>(c / 4 * std::pow(pass.kick.a, alpha - 1));
  }

  /// The U(1) field's arrays start at `first`.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void add(const GaugeState<T>& state, int first, const Site& site,
                                       Array<V, Count>& forces) const {
    V product{};
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const std::int64_t next = site.offset + site.up[i];
      const V here = state.centred_magnetic(first, i, site, site.offset);
      const V driven = sum_of_products(state.momenta(0, site.offset), here, state.momenta(0, next),
                                       state.centred_magnetic(first, i, site, next));
      forces[first + i] = add_scaled(of_velocity, driven, forces[first + i]);
      product = multiply_add(state.centred_momentum(first, i, site, site.offset), here, product);
    }
    if (!acts_back) return;
    forces[0] = add_scaled(on_axion, product, forces[0]);
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const V both = gradient_cross_momentum(state, first, i, site, site.offset) +
                     gradient_cross_momentum(state, first, i, site, site.offset + site.up[i]);
      forces[first + i] = add_scaled(of_gradient, both, forces[first + i]);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static V gradient_cross_momentum(const GaugeState<T>& state, int first, int i,
                                                               const Site& site, std::int64_t centre) {
    const V phi = state.fields(0, centre);
    const auto term = [&](int j, int k) {
      const std::int64_t ahead = centre + site.up[j];
      const std::int64_t behind = centre + site.down[j];
      return sum_of_products(state.fields(0, ahead) - phi, state.centred_momentum(first, k, site, ahead),
                             phi - state.fields(0, behind), state.centred_momentum(first, k, site, behind));
    };
    return term((i + 1) % 3, (i + 2) % 3) - term((i + 2) % 3, (i + 1) % 3);
  }
};

/// The axion's part of the Gauss law's charge, over -c / (2 dx^2).
template <typename T>
KOKKOS_FORCEINLINE_FUNCTION Lanes<T> axion_charge(const GaugeState<T>& state, int first, const Site& site) {
  const Lanes<T> phi = state.fields(0, site.offset);
  Lanes<T> sum{};
  TEMPLAT_UNROLL
  for (int i = 0; i < 3; ++i) {
    const std::int64_t ahead = site.offset + site.up[i];
    const std::int64_t behind = site.offset + site.down[i];
    sum += sum_of_products(state.fields(0, ahead) - phi, state.centred_magnetic(first, i, site, ahead),
                           phi - state.fields(0, behind), state.centred_magnetic(first, i, site, behind));
  }
  return sum;
}

}  // namespace templat::detail
