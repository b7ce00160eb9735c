#pragma once

// What kinetic functions f and masses m add to the forces of gauge_forces.hpp. With the Stueckelberg field theta, the
// potential that a mass feels is A - grad theta. A mean over the links or the plaquettes at a site is written {}.
//   pi_i'     += -a^(1 + alpha) m^2 (A - grad theta)_i, whose divergence is pi_theta'.
//   pi_phi'   += T - (a^(alpha - 1) df/dphi {B^2} + a^(1 + alpha) dm^2/dphi {(A - grad theta)^2}) / (2 beta).
//   T          = (a^(alpha - 1) df/dphi {pi^2 / f^2} + a^(alpha - 3) dm^2/dphi pi_theta^2 / m^4) / (2 beta).
// T holds the momenta. Under Verlet it is therefore part of the drift, and not of the kick.

#include "templat/cosmology/measure/stress.hpp"
#include "templat/physics/gauge/site_couplings.hpp"

namespace templat::detail {

template <typename Model, typename T>
class CouplingForces {
  using V = Lanes<T>;
  using Couplings = SiteCouplings<Model, T>;

 public:
  CouplingForces() = default;
  /// The forces of the first U(1) field on the scalars are multiplied by `first_weight`, as are its mass's energies.
  CouplingForces(const GaugeFields& fields, double a, double first_weight = 1) : first_weight_(T(first_weight)) {
    const Universe& universe = fields.universe();
    const double alpha = universe.units.alpha;
    const double per_length = 1 / universe.geometry.dx;
    const double of_energy = 0.5 / universe.beta();
    per_length_ = T(per_length);
    of_energy_ = T(of_energy);
    of_mass_ = T(-std::pow(a, 1 + alpha));
    of_potentials_ = T(-of_energy * std::pow(a, 1 + alpha) / 2);
    of_theta_ = T(of_energy * std::pow(a, alpha - 3));
    of_electric_ = T(of_energy * std::pow(a, alpha - 1) / 2);
    of_magnetic_ = T(-of_energy * std::pow(a, alpha - 1) * per_length * per_length / 4);
    if (fields.content.su2_fields > 0)
      of_deficits_ =
          T(-of_energy * std::pow(a, alpha - 1) * std::pow(per_length * per_length / fields.su2_coupling, 2));
  }

  /// Adds T to the forces on the real scalars, which come first.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void add_of_momenta(const GaugeState<T>& state, const Site& site,
                                                  const Couplings& couplings, Array<V, Count>& forces) const {
    constexpr GaugeContent content = content_of<Model>();
    TEMPLAT_UNROLL
    for (int field = 0; field != content.u1_fields + content.su2_fields; ++field) {
      if (content.with_function.has(field))
        couplings.add_slopes(content.function_of(field), of_electric_ * velocities_squared(state, field, site), forces);
      if (!content.with_mass.has(field)) continue;
      const V velocity = theta_velocity(state, field, site, couplings);
      couplings.add_slopes(content.mass_of(field), weighted(field, of_theta_) * velocity * velocity, forces);
    }
  }

  /// pi_theta / m^2
  KOKKOS_FORCEINLINE_FUNCTION static V theta_velocity(const GaugeState<T>& state, int field, const Site& site,
                                                      const Couplings& couplings) {
    constexpr GaugeContent content = content_of<Model>();
    return state.momenta(content.theta_array(field), site.offset) * reciprocal(couplings.value(content.mass_of(field)));
  }

  /// Adds all other forces, the gradient energy of the masses, and perhaps their stress, to what GaugeForces has found.
  template <typename Found>
  KOKKOS_FORCEINLINE_FUNCTION void add_of_fields(const GaugeState<T>& state, const Site& site,
                                                 const Couplings& couplings, bool wants_stress, Found& found) const {
    constexpr GaugeContent content = content_of<Model>();
    TEMPLAT_UNROLL
    for (int field = 0; field != content.u1_fields + content.su2_fields; ++field) {
      if (content.with_function.has(field))
        couplings.add_slopes(content.function_of(field), magnetic_pull(state, field, site), found.on);
      if (content.with_mass.has(field)) add_mass(state, field, site, couplings, wants_stress, found);
    }
  }

  /// The kinetic energy of a mass, without its power of a.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V theta_energy(int field, V momentum, V velocity) const {
    return weighted(field, of_energy_) * momentum * velocity;
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T weighted(int field, T factor) const {
    return content_of<Model>().axions > 0 && field == 0 ? first_weight_ * factor : factor;
  }

  /// The sum of (pi / f)^2 over the six links at a site. For SU(2), pi is twice the stored momentum.
  KOKKOS_FORCEINLINE_FUNCTION static V velocities_squared(const GaugeState<T>& state, int field, const Site& site) {
    constexpr GaugeContent content = content_of<Model>();
    V sum{};
    TEMPLAT_UNROLL
    for (int side = 0; side < 6; ++side) {
      if (field == content.su2()) {
        sum += 4 * norm_squared(state.link_velocity(content, side / 2, site, side % 2 == 1));
      } else {
        const V velocity = state.u1_velocity(content, field, side / 2, site, side % 2 == 1);
        sum = multiply_add(velocity, velocity, sum);
      }
    }
    return sum;
  }

  /// The factor of df/dphi in the force of the twelve plaquettes at a site.
  KOKKOS_FORCEINLINE_FUNCTION V magnetic_pull(const GaugeState<T>& state, int field, const Site& site) const {
    constexpr GaugeContent content = content_of<Model>();
    V sum{};
    TEMPLAT_UNROLL
    for (int n = 0; n < 12; ++n) {
      if (field == content.su2()) {
        sum += trace_deficit(state.plaquette(content, n / 4, site, n % 2 == 1, n % 4 >= 2));
      } else {
        const V magnetic = state.magnetic(content.u1_array(field), n / 4, site, n % 2 == 1, n % 4 >= 2);
        sum = multiply_add(magnetic, magnetic, sum);
      }
    }
    return (field == content.su2() ? of_deficits_ : of_magnetic_) * sum;
  }

  template <typename Found>
  KOKKOS_FORCEINLINE_FUNCTION void add_mass(const GaugeState<T>& state, int field, const Site& site,
                                            const Couplings& couplings, bool wants_stress, Found& found) const {
    constexpr GaugeContent content = content_of<Model>();
    const int mass = content.mass_of(field);
    Array<V, 3> ahead;
    V squares{};
    V divergence{};
    V energy{};
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      ahead[axis] = state.massive_potential(content, field, axis, site, per_length_);
      const V behind = state.massive_potential(content, field, axis, site, per_length_, true);
      const V current = state.on_link(mass, axis, site) * ahead[axis];
      divergence += subtract_product(state.on_link(mass, axis, site, true), behind, current);
      squares += sum_of_products(ahead[axis], ahead[axis], behind, behind);
      energy = multiply_add(current, ahead[axis], energy);
      V& force = found.on[content.u1_array(field, axis)];
      force = add_scaled(of_mass_, current, force);
    }
    found.on[content.theta_array(field)] = (of_mass_ * per_length_) * divergence;
    couplings.add_slopes(mass, weighted(field, of_potentials_) * squares, found.on);
    found.sums[gradient_sum] = add_scaled(weighted(field, of_energy_), energy, found.sums[gradient_sum]);
    if (wants_stress) add_outer_product(found.stress, 2 * of_energy_, times_each(couplings.value(mass), ahead), ahead);
  }

  T first_weight_;
  T per_length_;
  T of_energy_;  ///< 1 / (2 beta)
  T of_mass_;
  // These multiply sums over all the links or plaquettes at a site.
  T of_potentials_;
  T of_theta_;
  T of_electric_;
  T of_magnetic_;
  T of_deficits_ = 0;
};

}  // namespace templat::detail
