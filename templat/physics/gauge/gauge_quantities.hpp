#pragma once

// What is measured of charged scalars and gauge fields at a site. Each is a set as quantities.hpp describes it, and is
// made by of(fields, index).

#include "templat/cosmology/measure/quantities.hpp"
#include "templat/physics/gauge/axion_forces.hpp"

namespace templat::detail {

/// The set with the content of `Model` and with `Index`, which the compiler then knows. It loses all loops and
/// branches.
template <typename Model, int Index, typename Quantities>
struct KnownSet : Quantities {
  explicit KnownSet(const GaugeFields& fields) : Quantities(Quantities::of(fields, Index)) {}

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Site& site) const { return known()(site); }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    known().prefetch(offset, plane);
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Quantities known() const {
    constexpr GaugeContent content = content_of<Model>();
    Quantities quantities = *this;
    quantities.content = content;
    quantities.index = Index;
    return quantities;
  }
};

/// A tuple of the first `Count` sets of one kind.
template <typename Model, typename Quantities, int Count>
auto known_sets([[maybe_unused]] const GaugeFields& fields) {
  return [&]<int... Index>(std::integer_sequence<int, Index...> /*all*/) {
    return std::tuple<KnownSet<Model, Index, Quantities>...>(KnownSet<Model, Index, Quantities>(fields)...);
  }
  (std::make_integer_sequence<int, Count>());
}

template <typename T, Algebra Which>
struct ChargedQuantities {
  using V = Lanes<T>;
  static constexpr int parts = Multiplet<Which, T>::size;
  // The parts of the field and of its momentum come first.
  enum { norm = 2 * parts, momentum_norm, momentum_squared, gradient_squared };
  static constexpr int spread = momentum_squared;
  static constexpr int count = gradient_squared + 1;

  GaugeState<T> state;
  GaugeContent content;
  int index;  ///< Among the fields of its kind.

  static ChargedQuantities of(const GaugeFields& fields, int index) {
    return {GaugeState<T>(fields), fields.content, index};
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int among_charged() const {
    return index + (Which == Algebra::complex ? 0 : content.complex_scalars);
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    const int k = among_charged();
    state.fields.prefetch(content.charged_array(k), content.charged_array(k) + parts, offset + plane);
    state.momenta.prefetch(content.charged_array(k), content.charged_array(k) + parts, offset);
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, count> operator()(const Site& site) const {
    const int k = among_charged();
    const auto psi = state.fields.template multiplet<Which>(content.charged_array(k), site.offset);
    const auto pi = state.momenta.template multiplet<Which>(content.charged_array(k), site.offset);
    const auto ahead = state.template differences<Which>(content, k, site);
    Array<V, count> values;
    TEMPLAT_UNROLL
    for (int c = 0; c < parts; ++c) {
      values[c] = psi[c];
      values[parts + c] = pi[c];
    }
    values[norm] = square_root(norm_squared(psi));
    values[momentum_norm] = square_root(norm_squared(pi));
    values[momentum_squared] = norm_squared(pi);
    values[gradient_squared] = norm_squared(ahead[0]) + norm_squared(ahead[1]) + norm_squared(ahead[2]);
    return values;
  }
};

/// The first quantities of a gauge field, with E and B in canonical normalisation and without powers of a. Their
/// squares hold any kinetic function, as the energy does. The Gauss law L = J has its terms summed over colours;
/// `gauss_scale` is the root of the squares of J and of the three terms of L.
struct VectorQuantity {
  enum {
    electric,
    magnetic,
    electric_squared,
    magnetic_squared,
    gauss_difference,
    gauss_sum,
    gauss_left,
    gauss_right,
    gauss_scale,
    first_own
  };
  static constexpr int spread = 2;

  /// From E^2 and B^2, each alone and then times any kinetic function.
  template <typename V, int Count>
  KOKKOS_FORCEINLINE_FUNCTION static void set_strengths(Array<V, Count>& values, const Array<V, 2>& e_squared,
                                                        const Array<V, 2>& b_squared) {
    values[electric] = square_root(e_squared[0]);
    values[magnetic] = square_root(b_squared[0]);
    values[electric_squared] = e_squared[1];
    values[magnetic_squared] = b_squared[1];
  }

  template <typename V, int Count>
  KOKKOS_FORCEINLINE_FUNCTION static void add_gauss_law(Array<V, Count>& values, const Array<V, 3>& terms, V charge) {
    const V left = terms[0] + terms[1] + terms[2];
    values[gauss_difference] += magnitude(left - charge);
    values[gauss_sum] += magnitude(left + charge);
    values[gauss_left] += magnitude(left);
    values[gauss_right] += magnitude(charge);
    values[gauss_scale] +=
        square_root(sum_of_products(terms[0], terms[0], terms[1], terms[1], terms[2], terms[2], charge, charge));
  }
};

template <typename T>
struct U1Quantities : VectorQuantity {
  using V = Lanes<T>;
  enum { topological = first_own, topological_squared, magnetic_x, magnetic_y, magnetic_z, charge, residual };
  static constexpr int averaged = magnetic_x;
  static constexpr int count = residual + 1;

  GaugeState<T> state;
  GaugeContent content;
  int index;
  T per_length;
  T charge_weight;  ///< 2 beta / dx
  T axion_weight;   ///< -c / (2 dx^2)
  T background;

  static U1Quantities of(const GaugeFields& fields, int index) {
    const double dx = fields.universe().geometry.dx;
    return {{},
            GaugeState<T>(fields),
            fields.content,
            index,
            static_cast<T>(1 / dx),
            static_cast<T>(2 * fields.universe().beta() / dx),
            static_cast<T>(-fields.axion_coupling / (2 * dx * dx)),
            static_cast<T>(*fields.backgrounds[index])};
  }

  KOKKOS_FORCEINLINE_FUNCTION void strengths(const Site& site, Array<V, 3>& e, Array<V, 3>& b) const {
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      e[i] = state.momenta(content.u1_array(index, i), site.offset);
      b[i] = per_length * state.magnetic(content.u1_array(index), i, site);
    }
  }

  template <Algebra Which>
  KOKKOS_FORCEINLINE_FUNCTION V charge_of(int k, const Site& site) const {
    return (charge_weight * state.phase(content, k, index)) *
           cross(state.fields.template multiplet<Which>(content.charged_array(k), site.offset),
                 state.momenta.template multiplet<Which>(content.charged_array(k), site.offset));
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    state.fields.prefetch(content.u1_array(index), content.u1_array(index + 1), offset + plane);
    state.momenta.prefetch(content.u1_array(index), content.u1_array(index + 1), offset);
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, count> operator()(const Site& site) const {
    const int first = content.u1_array(index);
    Array<V, 3> e;
    Array<V, 3> b;
    strengths(site, e, b);
    Array<V, count> values{};
    Array<V, 2> e_squared{};
    Array<V, 2> b_squared{};
    Array<V, 3> divergence;
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const V behind = state.momenta(first + i, site.offset + site.down[i]);
      divergence[i] = per_length * (e[i] - behind);
      values[magnetic_x + i] = b[i];
      const V velocity = state.u1_velocity(content, index, i, site);
      e_squared = {e_squared[0] + velocity * velocity, e_squared[1] + velocity * e[i]};
      b_squared = {b_squared[0] + b[i] * b[i],
                   b_squared[1] + state.times_function(content, index, b[i] * b[i], i, site)};
      values[topological] += per_length * (T(0.5) * (velocity + state.u1_velocity(content, index, i, site, true))) *
                             state.centred_magnetic(first, i, site, site.offset);
    }
    set_strengths(values, e_squared, b_squared);
    values[topological_squared] = values[topological] * values[topological];
    for (int k = 0; k < content.charged(); ++k)
      values[charge] +=
          k < content.complex_scalars ? charge_of<Algebra::complex>(k, site) : charge_of<Algebra::doublet>(k, site);
    if (content.axions > 0 && index == 0) values[charge] += axion_weight * axion_charge(state, first, site);
    if (content.with_mass.has(index)) {
      const V of_theta = state.momenta(content.theta_array(index), site.offset);
      values[charge] += of_theta;
      values[gauss_scale] = magnitude(of_theta);  // It may cancel all the rest of J.
    }
    values[charge] -= background;
    values[residual] = values[charge] - (divergence[0] + divergence[1] + divergence[2]);
    add_gauss_law(values, divergence, values[charge]);
    return values;
  }
};

/// The energies of the mass of a U(1) field, without their factor 1 / (2 beta) and their powers of a.
template <typename T>
struct MassQuantities {
  using V = Lanes<T>;
  enum { kinetic, gradient };
  static constexpr int count = 2;
  static constexpr int spread = 0;

  GaugeState<T> state;
  GaugeContent content;
  int index;
  T per_length;

  static MassQuantities of(const GaugeFields& fields, int index) {
    return {GaugeState<T>(fields), fields.content, index, static_cast<T>(1 / fields.universe().geometry.dx)};
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, count> operator()(const Site& site) const {
    const int mass = content.mass_of(index);
    const V momentum = state.momenta(content.theta_array(index), site.offset);
    Array<V, count> values{momentum * momentum * reciprocal(state.derived(mass, site.offset)), V{}};
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const V potential = state.massive_potential(content, index, axis, site, per_length);
      values[gradient] += state.on_link(mass, axis, site) * potential * potential;
    }
    return values;
  }
};

/// As colour_current, but exactly 0 where all parts of x, and of y, are equal, as they are in a homogeneous start.
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION Su2<V> colour_charge(const Doublet<V>& x, const Doublet<V>& y) {
  const Doublet<V> swapped{y[2], y[3], y[0], y[1]};
  return {V{}, cross(x, swapped), (x[2] * y[0] + x[3] * y[1]) - (x[0] * y[2] + x[1] * y[3]),
          cross(x, Doublet<V>{y[0], y[1], -y[2], -y[3]})};
}

template <typename T>
struct Su2Quantities : VectorQuantity {
  using V = Lanes<T>;
  enum { first_charge = first_own, first_residual = first_charge + 3 };
  static constexpr int averaged = first_charge;
  static constexpr int count = first_residual + 3;

  GaugeState<T> state;
  GaugeContent content;
  int index;
  T per_length;
  T charge_weight;    ///< -beta g / 2
  T magnetic_weight;  ///< 2 / (g dx^2)

  static Su2Quantities of(const GaugeFields& fields, int /*index*/) {
    const double g = fields.su2_coupling;
    const double dx = fields.universe().geometry.dx;
    return {{},
            GaugeState<T>(fields),
            fields.content,
            0,
            static_cast<T>(1 / dx),
            static_cast<T>(-fields.universe().beta() * g / 2),
            static_cast<T>(2 / (g * dx * dx))};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    state.fields.prefetch(content.link_array(), content.link_array() + 12, offset + plane);
    state.momenta.prefetch(content.link_momentum_array(), content.link_momentum_array() + 9, offset);
  }

  KOKKOS_FORCEINLINE_FUNCTION Array<V, count> operator()(const Site& site) const {
    Array<V, 2> e_squared{};
    Array<V, 2> deficits{};
    Array<Su2<V>, 3> divergence;
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Su2<V> momentum = state.link_momentum(content, i, site.offset);
      const Su2<V> link = state.link(content, i, site.offset + site.down[i]);
      divergence[i] = momentum - dagger(link) * state.link_momentum(content, i, site.offset + site.down[i]) * link;
      const Su2<V> velocity = state.link_velocity(content, i, site);
      e_squared = {e_squared[0] + norm_squared(velocity),
                   e_squared[1] + dot(velocity, state.kinetic_momentum(content, i, site.offset))};
      const V deficit = trace_deficit(state.plaquette(content, i, site));
      deficits = {deficits[0] + deficit, deficits[1] + state.times_function(content, content.su2(), deficit, i, site)};
    }
    Su2<V> charge{};
    for (int k = content.complex_scalars; k < content.charged(); ++k)
      charge = charge +
               colour_charge(state.fields.template multiplet<Algebra::doublet>(content.charged_array(k), site.offset),
                             state.momenta.template multiplet<Algebra::doublet>(content.charged_array(k), site.offset));
    Array<V, count> values{};
    set_strengths<V>(
        values, {4 * e_squared[0], 4 * e_squared[1]},
        {magnetic_weight * (magnetic_weight * deficits[0]), magnetic_weight * (magnetic_weight * deficits[1])});
    TEMPLAT_UNROLL
    for (int b = 1; b <= 3; ++b) {
      values[first_charge + b - 1] = charge_weight * charge[b];
      values[first_residual + b - 1] =
          charge_weight * charge[b] - per_length * (divergence[0][b] + divergence[1][b] + divergence[2][b]);
      add_gauss_law<V>(values,
                       {per_length * divergence[0][b], per_length * divergence[1][b], per_length * divergence[2][b]},
                       charge_weight * charge[b]);
    }
    return values;
  }
};

}  // namespace templat::detail
