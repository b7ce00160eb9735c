#pragma once

// The start of the fluid. The arrays of E and S first hold e and v, then e and W v, and only then their own values.

#include "templat/physics/fluid/fluid.hpp"

namespace templat_fluid {

/// Turns v into W v. Its terms are e, and the numbers of sites with e <= 0 and with |v| >= 1.
template <typename T>
struct BoostVelocity {
  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 3> operator()(const Site& site, const SiteValue<T>& e,
                                                            const SiteWriter<T>& x, const SiteWriter<T>& y,
                                                            const SiteWriter<T>& z) const {
    using V = Lanes<T>;
    const V gap = 1 - square_of(x(site), y(site), z(site));
    const V lorentz = 1 / square_root(gap);
    x.store(site, lorentz * x(site));
    y.store(site, lorentz * y(site));
    z.store(site, lorentz * z(site));
    return {e(site), e(site) > 0 ? V{} : in_all_lanes<V>(1), gap > 0 ? V{} : in_all_lanes<V>(1)};
  }
};

/// With u = W v, E = a^4 (e + h u^2 + epsilon) and S = a^4 h W u.
template <typename T>
struct MakeConserved {
  T w;
  T vacuum_energy;
  T scale;  ///< a^4

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Site& site, const SiteWriter<T>& energy, const SiteWriter<T>& x,
                                              const SiteWriter<T>& y, const SiteWriter<T>& z) const {
    const Lanes<T> h = (1 + w) * energy(site);
    const Lanes<T> u_squared = square_of(x(site), y(site), z(site));
    const Lanes<T> inertia = scale * h * square_root(1 + u_squared);
    energy.store(site, scale * (energy(site) + h * u_squared + vacuum_energy));
    x.store(site, inertia * x(site));
    y.store(site, inertia * y(site));
    z.store(site, inertia * z(site));
  }
};

template <typename T>
class FluidStart {
 public:
  explicit FluidStart(SectorSetup& setup)
      : of_energy_(setup, "fluid_e"),
        of_velocity_{{{setup, "fluid_vx"}, {setup, "fluid_vy"}, {setup, "fluid_vz"}}},
        gaussian_(setup, "fluid_compressional", "fluid_vortical") {}

  /// The array of E must hold the physical thermal energy that the keys add to.
  void finish(const Fluid<T>& fluid, double a) const {
    const std::array<std::string, 3> parts{fluid.momentum(0), fluid.momentum(1), fluid.momentum(2)};
    Field<T, 3>& energy = fluid.field(fluid.energy);
    const auto velocity = [&](int part) { return written(fluid.field(parts[part])); };
    of_energy_.add_to(fluid.energy);
    for (int part = 0; part < 3; ++part) of_velocity_[part].add_to(parts[part]);
    const std::vector<double> totals =
        sweep_sites<T>("fluid.boost", BoostVelocity<T>{}, pointwise(energy), velocity(0), velocity(1), velocity(2));
    if (totals[1] > 0)
      throw InputError("the thermal energy of the fluid is not positive at ", totals[1],
                       " sites at the start. Make start.fluid_e or startSpectrum.fluid_e smaller than the energy that "
                       "they add to, and keep any radiation positive.");
    if (totals[2] > 0)
      throw InputError("the fluid starts at the speed of light or above at ", totals[2],
                       " sites. Lower start.fluid_vx, start.fluid_vy and start.fluid_vz, so that |v| < 1.");
    gaussian_.add_to(parts);

    const double scale = std::pow(a, 4);
    const double vacuum_energy = fluid.keys.strength * fluid.keys.density;
    fluid.state.set_number(fluid.least_energy, 1e-10 * scale * totals[0] / fluid.universe.geometry.sites());
    fluid.state.set_number(fluid.false_vacuum, vacuum_energy);
    sweep_sites<T>("fluid.start",
                   MakeConserved<T>{static_cast<T>(fluid.keys.w), static_cast<T>(vacuum_energy), static_cast<T>(scale)},
                   written(energy), velocity(0), velocity(1), velocity(2));
  }

 private:
  StartProfile of_energy_;
  std::array<StartProfile, 3> of_velocity_;
  StartVector gaussian_;
};

}  // namespace templat_fluid
