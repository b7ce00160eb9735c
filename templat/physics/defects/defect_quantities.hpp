#pragma once

// What is measured of a network of defects at a site. The real components of the scalar are the first arrays.

#include "templat/numerics/stencil.hpp"
#include "templat/physics/defects/global_potential.hpp"
#include "templat/physics/gauge/gauge_site.hpp"

namespace templat::detail {

template <typename T>
struct DefectQuantities {
  using V = Lanes<T>;
  // But for the plain one, the energies are weighted, and lack their constant factors.
  enum { norm, plain_potential, kinetic, gradient, potential, electric, magnetic, masked_array, masked_magnetic };
  static constexpr int averaged = masked_array;
  static constexpr int count = masked_magnetic + 3;
  static constexpr int spread = 1;

  GaugeState<T> state;
  GaugeContent content;
  Stencil<T> stencil;
  GlobalPotential<T> global;
  ArraySet<T> array;  ///< The one that is to be masked.
  T per_potential;    ///< The weight over the potential.

  KOKKOS_FORCEINLINE_FUNCTION Array<V, count> operator()(const Site& site) const {
    Array<V, count> values{};
    V excess;
    if (content.u1_fields > 0) {
      const V norm_squared_here = norm_squared(state.fields.template multiplet<Algebra::complex>(0, site.offset));
      const auto ahead = state.template differences<Algebra::complex>(content, 0, site);
      excess = norm_squared_here - T(0.5);
      values[norm] = square_root(norm_squared_here);
      values[kinetic] = norm_squared(state.momenta.template multiplet<Algebra::complex>(0, site.offset));
      values[potential] = global.stretch * excess * excess;
      TEMPLAT_UNROLL
      for (int i = 0; i < 3; ++i) {
        values[masked_magnetic + i] = state.magnetic(2, i, site);
        values[gradient] += norm_squared(ahead[i]);
        values[electric] += state.momenta(2 + i, site.offset) * state.momenta(2 + i, site.offset);
        values[magnetic] += values[masked_magnetic + i] * values[masked_magnetic + i];
      }
    } else {
      const auto local = global.at([&](int f) { return state.fields(f, site.offset); });
      excess = local.norm_squared - 1;
      values[norm] = square_root(local.norm_squared);
      values[potential] = local.value();
      for (int f = 0; f < content.singlets; ++f) {
        values[kinetic] += T(0.5) * state.momenta(f, site.offset) * state.momenta(f, site.offset);
        values[gradient] += T(0.5) * stencil.template gradients_squared<1>(site, state.fields, f)[0];
      }
    }
    values[plain_potential] = values[potential];
    const V weight = excess <= 0 ? per_potential * values[potential] : V{};
    TEMPLAT_UNROLL
    for (int k = kinetic; k <= magnetic; ++k) values[k] *= weight;
    values[masked_array] = array(0, site.offset);
    TEMPLAT_UNROLL
    for (int k = masked_array; k < count; ++k) values[k] *= 1 - weight;
    return values;
  }
};

/// The same for local strings, or for that many global fields with the nearest-neighbour stencil. It has no loop or
/// branch.
template <typename T, int GlobalFields>
struct KnownDefects : DefectQuantities<T> {
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Site& site) const {
    DefectQuantities<T> known = *this;
    known.content.singlets = GlobalFields;
    known.content.u1_fields = known.content.complex_scalars = GlobalFields == 0 ? 1 : 0;
    known.global.count = GlobalFields;
    known.stencil.weights.radius = 1;
    return known(site);
  }
};

}  // namespace templat::detail
