#pragma once

// The kernels that read the fluid and leave it as it is.

#include "templat/physics/fluid/fluid.hpp"

namespace templat_fluid {

enum class Quantity { thermal, kinetic, vacuum, broken, velocity };

/// Writes one quantity times a factor, and returns it as its term.
template <typename T>
struct WriteQuantity {
  Quantity quantity;
  int axis;  ///< Of the velocity.
  T factor;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 1> operator()(const Site& site, const FluidSite<T>& fluid,
                                                            const SiteWriter<T>& target) const {
    const Array<Lanes<T>, 3> v = fluid.recovery.velocity(fluid.primitives);
    const Lanes<T> value = quantity == Quantity::thermal   ? fluid.primitives[thermal]
                           : quantity == Quantity::kinetic ? z_squared(fluid.primitives)
                           : quantity == Quantity::vacuum  ? fluid.primitives[vacuum]
                           : quantity == Quantity::broken  ? fluid.recovery.broken(fluid.state[4])
                           : axis == 0                     ? v[0]
                           : axis == 1                     ? v[1]
                                                           : v[2];
    target.store(site, factor * value);
    return {value};
  }
};

/// To the first array of work space, or to another. Returns the mean without the factor.
template <typename T>
double write_quantity_of(const Fluid<T>& fluid, const Instant& now, Quantity quantity, double factor = 1, int work = 0,
                         int axis = 0) {
  return fluid.sweep("fluid.quantity", now, WriteQuantity<T>{quantity, axis, static_cast<T>(factor)},
                     written(fluid.field(fluid.work(work))))[0];
}

/// Its terms are e, z^2, v^2 and S. It also writes v^2.
template <typename T>
struct FlowTerms {
  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 6> operator()(const Site& site, const FluidSite<T>& fluid,
                                                            const SiteWriter<T>& target) const {
    const Lanes<T> kinetic = z_squared(fluid.primitives);
    const Lanes<T> v_squared = kinetic * reciprocal(fluid.recovery.enthalpy(fluid.primitives) + kinetic);
    target.store(site, v_squared);
    return {fluid.primitives[thermal], kinetic, v_squared, fluid.state[1], fluid.state[2], fluid.state[3]};
  }
};

/// Adds weight z_i z_j, without its trace.
template <typename T>
struct AddFluidStress {
  T weight;
  bool fresh;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Site& site, const FluidSite<T>& fluid, const SiteWriter<T>& p0,
                                              const SiteWriter<T>& p1, const SiteWriter<T>& p2, const SiteWriter<T>& p3,
                                              const SiteWriter<T>& p4) const {
    const Primitives<Lanes<T>>& at = fluid.primitives;
    Array<Lanes<T>, 5> stress{};
    if (!fresh) stress = {p0(site), p1(site), p2(site), p3(site), p4(site)};
    add_outer_product(stress, weight, Array<Lanes<T>, 3>{at[first_z], at[first_z + 1], at[first_z + 2]});
    p0.store(site, stress[0]);
    p1.store(site, stress[1]);
    p2.store(site, stress[2]);
    p3.store(site, stress[3]);
    p4.store(site, stress[4]);
  }
};

}  // namespace templat_fluid
