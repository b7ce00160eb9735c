#pragma once

// The forces on a model's scalars and gauge fields at one site, and their stress, which share their loads and phases.
// - A scalar feels the force of force.hpp, with the covariant Laplacian if it is charged.
// - A U(1) field has pi_i' = -a^(alpha - 1) (curl B)_i + 2 beta a^(1 + alpha) e Im(psi* D_i psi), summed over the
//   charged fields psi.
// - The momentum of an SU(2) link feels the plaquettes that hold the link, and the colour current of the doublets.
// With a kinetic function f, each plaquette counts f times, and coupling_forces.hpp has the further terms.

#include "templat/physics/gauge/axion_forces.hpp"
#include "templat/physics/gauge/coupling_forces.hpp"
#include "templat/physics/scalars/force.hpp"
#include "templat/physics/scalars/potential_at_sites.hpp"

namespace templat::detail {

/// The angle of a member of the group over the sine of that angle, from that sine and the cosine.
template <typename T>
struct AngleOverSine {
  KOKKOS_FORCEINLINE_FUNCTION Array<T, 1> operator()(const Array<T, 2>& of) const {
    // Without a branch around the call, which a CPU could not vectorise.
    const T none = of[0] == 0 ? 1 : 0;
    return {(maths::atan2(of[0], of[1]) * (1 - none) + none) / (of[0] + none)};
  }
};

/// `Lean` forces need fewer of a GPU's registers: they give no stress, and load a value again rather than keep it.
template <typename Model, typename T, bool Lean = false>
class GaugeForces {
  using V = Lanes<T>;

 public:
  /// The arrays of all but the links.
  static constexpr int linear = content_of<Model>().link_array();
  static constexpr int link_momenta = 9 * content_of<Model>().su2_fields;
  /// The cosine and sine of each charged field's U(1) phase.
  static constexpr int carried = content_of<Model>().u1_fields > 0 ? 2 * content_of<Model>().charged() : 0;
  using Turns = Carried<V, carried>;
  using Couplings = SiteCouplings<Model, T>;
  static constexpr bool is_coupled = Couplings::count > 0;

  /// What is gathered at a site.
  struct Found {
    Array<V, linear> on;
    Array<V, link_momenta> on_links{};
    Array<V, matter_sums> sums{};
    Array<V, tensor_parts> stress{};
    /// With couplings: 1 / f on the links of each U(1) field and 1 / m^2 for its theta, by their arrays.
    Array<V, is_coupled ? linear : 0> per_inertia;
  };

  GaugeForces(const Model& model, const GaugeFields& fields, const Pass& pass)
      : model_(model), axion_(fields, pass), wants_stress_(pass.stress_at.has_value()) {
    const Universe& universe = fields.universe();
    const double a = pass.kick.a;
    const double alpha = universe.units.alpha;
    const double beta = universe.beta();
    const double dx = universe.geometry.dx;
    const double per_area = 1 / (dx * dx);
    const double stretch = fields.scalars.stretch(a);
    for (int n = 0; n != phases_.size(); ++n) phases_[n] = static_cast<T>(fields.u1_couplings[n] * dx);
    if constexpr (is_coupled) coupling_forces_ = {fields, a, axion_.energy_weight};
    force_ = {universe, a, fields.scalars.potential_factor(a)};
    per_area_ = T(per_area);
    potential_factor_ = T(fields.scalars.potential_factor(a));
    u1_ = {.curl = T(std::pow(a, alpha - 1) * per_area / stretch),
           .current = T(2 * beta * std::pow(a, 1 + alpha) * per_area),
           .electric = T(0.5 / beta * stretch),
           .magnetic = T(0.5 / beta * per_area / stretch)};
    const double stress_a = pass.stress_at.value_or(a);
    const double of_vectors = -1 / (beta * stress_a * stress_a);
    u1_.electric_stress = T(of_vectors * fields.scalars.stretch(stress_a));
    u1_.magnetic_stress = T(of_vectors / fields.scalars.stretch(stress_a) * per_area);
    if constexpr (link_momenta > 0) {
      const double g = fields.su2_coupling;
      su2_ = {.curl = T(-std::pow(a, alpha - 1) * per_area / (g * dx)),
              .current = T(-beta * g * std::pow(a, 1 + alpha) / (2 * dx)),
              .electric = T(2 / beta),
              .magnetic = T(2 / beta * std::pow(per_area / g, 2)),
              .electric_stress = T(4 * of_vectors),
              .magnetic_stress = T(of_vectors)};
      to_magnetic_field_ = T(2 * per_area / g);
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool wants_stress() const { return !Lean && wants_stress_; }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const Model& model() const { return model_; }

  /// Of the three links whose potentials field_at(array, axis) gives.
  template <typename FieldAt>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Turns turns(const FieldAt& field_at) const {
    constexpr GaugeContent content = content_of<Model>();
    Turns all;
    TEMPLAT_UNROLL
    for (int k = 0; k != carried / 2; ++k) {
      Array<V, 3> angles{};
      TEMPLAT_UNROLL
      for (int n = 0; n != 3 * content.u1_fields; ++n)
        angles[n % 3] = add_scaled(phase(k, n / 3), field_at(content.u1_array(n / 3, n % 3), n % 3), angles[n % 3]);
      const auto both = sines_and_cosines(angles);
      TEMPLAT_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        all[axis][2 * k] = both[axis].cosine;
        all[axis][2 * k + 1] = both[axis].sine;
      }
    }
    return all;
  }

  /// All but what the links owe to each other. The turns are of the links that leave the site, and that arrive there.
  KOKKOS_FORCEINLINE_FUNCTION void add_matter(const GaugeState<T>& state, const Site& site, const Turns& ahead,
                                              const Turns& behind, Found& found) const {
    constexpr GaugeContent content = content_of<Model>();
    constexpr int charged = content.charged();
    const auto slopes = lane_by_lane<T, content.arguments() + 1>(variables_at<Model>(state.fields, site),
                                                                 SlopesAndValue<Model, T>{model_});
    TEMPLAT_UNROLL
    for (int g = 0; g != content.u1_fields; ++g) {
      add_u1(state, g, site, found);
      if (content.axions > 0 && g == 0) found.sums[magnetic_sum] *= axion_.energy_weight;
    }
    TEMPLAT_UNROLL
    for (int f = 0; f != content.singlets; ++f) add_singlet(state, f, slopes[f], site, found);
    TEMPLAT_UNROLL
    for (int k = 0; k != content.complex_scalars; ++k)
      add_charged<Algebra::complex>(state, k, slopes, site, ahead, behind, found);
    TEMPLAT_UNROLL
    for (int k = content.complex_scalars; k != charged; ++k)
      add_charged<Algebra::doublet>(state, k, slopes, site, ahead, behind, found);
    if constexpr (content.axions > 0) axion_.add(state, content.u1_array(0), site, found.on);
    found.sums[gradient_sum] *= per_area_;
    found.sums[potential_sum] = potential_factor_ * slopes[content.arguments()];
    found.sums[magnetic_sum] *= u1_.magnetic;
  }

  /// Then what the couplings add. The force T of the momenta acts only `in_stage` of Runge-Kutta.
  KOKKOS_FORCEINLINE_FUNCTION void add_couplings(const GaugeState<T>& state, const Site& site,
                                                 const Couplings& couplings, bool in_stage, Found& found) const {
    constexpr GaugeContent content = content_of<Model>();
    coupling_forces_.add_of_fields(state, site, couplings, wants_stress(), found);
    TEMPLAT_UNROLL
    for (int g = 0; g != content.u1_fields; ++g) {
      TEMPLAT_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        found.per_inertia[content.u1_array(g, axis)] = state.over_function(content, g, in_all_lanes<V>(1), axis, site);
      if (content.with_mass.has(g))
        found.per_inertia[content.theta_array(g)] = reciprocal(couplings.value(content.mass_of(g)));
    }
    if (in_stage) coupling_forces_.add_of_momenta(state, site, couplings, found.on);
  }

  /// The momenta, each over any coupling that is in the velocity of its field.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static Array<V, linear> velocities(Array<V, linear> momenta,
                                                                               [[maybe_unused]] const Found& found) {
    if constexpr (is_coupled) {
      TEMPLAT_UNROLL
      for (int c = content_of<Model>().u1_array(0); c != linear; ++c) momenta[c] *= found.per_inertia[c];
    }
    return momenta;
  }

  /// What the momenta of those add, at the time of the fields and as they are summed.
  KOKKOS_FORCEINLINE_FUNCTION void add_momenta(const Array<V, linear>& level, const Array<V, linear>& summed,
                                               const Couplings& couplings, Found& found) const {
    constexpr GaugeContent content = content_of<Model>();
    constexpr int first_theta = content.theta_array(0);
    const Array<V, linear> moving = velocities(summed, found);
    TEMPLAT_UNROLL
    for (int c = 0; c < first_theta; ++c) {
      V& total = found.sums[c < content.u1_array(0) ? int{kinetic_sum} : int{electric_sum}];
      total = multiply_add(c < content.singlets ? T(0.5) * summed[c] : summed[c], moving[c], total);
      if (content.axions > 0 && c == content.u1_array(0, 2)) total *= axion_.energy_weight;
    }
    found.sums[electric_sum] *= u1_.electric;
    TEMPLAT_UNROLL
    for (int g = 0; g != content.u1_fields; ++g) {
      if (const int theta = content.theta_array(g); content.with_mass.has(g))
        found.sums[kinetic_sum] += coupling_forces_.theta_energy(g, summed[theta], moving[theta]);
      const int first = content.u1_array(g);
      if (wants_stress())
        add_electric_stress(g, u1_.electric_stress, Array<V, 3>{level[first], level[first + 1], level[first + 2]},
                            couplings, found);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_links(const GaugeState<T>& state, const Site& site, Found& found) const {
    constexpr GaugeContent content = content_of<Model>();
    const auto weighted = [&](const auto& value, int k, bool back_i = false, bool back_j = false) {
      return state.times_function(content_of<Model>(), content_of<Model>().su2(), value, k, site, back_i, back_j);
    };
    Array<Su2<V>, 3> plaquettes;
    if constexpr (Lean) forget_loaded_values();
    TEMPLAT_UNROLL
    for (int k = 0; k < 3; ++k) {
      plaquettes[k] = state.plaquette(content, k, site);
      found.sums[magnetic_sum] =
          add_scaled(su2_.magnetic, weighted(trace_deficit(plaquettes[k]), k), found.sums[magnetic_sum]);
    }
    if (wants_stress())
      add_magnetic_stress(
          state, content.su2(), su2_.magnetic_stress,
          Array<Su2<V>, 3>{magnetic_field(plaquettes[0]), magnetic_field(plaquettes[1]), magnetic_field(plaquettes[2])},
          site, found);
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3;
      const int k = (i + 2) % 3;
      if constexpr (Lean) forget_loaded_values();
      const Su2<V> loops =
          (weighted(plaquettes[k], k) - weighted(plaquettes[j], j)) +
          state.link(content, i, site.offset) * (weighted(staple_behind(state, i, j, site), k, false, true) +
                                                 weighted(staple_behind(state, i, k, site), j, true, false));
      TEMPLAT_UNROLL
      for (int b = 0; b < 3; ++b)
        found.on_links[3 * i + b] = add_scaled(su2_.curl, loops[b + 1], found.on_links[3 * i + b]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_link_momenta(const GaugeState<T>& state, const Site& site, Array<V, 9> level,
                                                    Array<V, 9> summed, const Couplings& couplings,
                                                    Found& found) const {
    constexpr GaugeContent content = content_of<Model>();
    // An axion takes only Runge-Kutta stages, whose sums are of the state as it is.
    if constexpr (content.su2_axions > 0)
      level = summed = state.derived.template values<9>(content.kinetic_momentum_array(), site.offset);
    V squares{};
    TEMPLAT_UNROLL
    for (int c = 0; c < 9; ++c)
      squares = multiply_add(summed[c], state.over_function(content, content.su2(), summed[c], c / 3, site), squares);
    found.sums[electric_sum] = add_scaled(su2_.electric, squares, found.sums[electric_sum]);
    if (wants_stress())
      add_electric_stress(content.su2(), su2_.electric_stress,
                          Array<Su2<V>, 3>{algebra_at(level, 0), algebra_at(level, 3), algebra_at(level, 6)}, couplings,
                          found);
  }

 private:
  /// The factors of a gauge field's terms.
  struct Weights {
    T curl;
    T current;
    T electric;
    T magnetic;
    T electric_stress;
    T magnetic_stress;
  };

  /// e dx
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T phase(int charged, int u1_field) const {
    return phases_[charged * content_of<Model>().u1_fields + u1_field];
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_singlet(const GaugeState<T>& state, int f, V slope, const Site& site,
                                               Found& found) const {
    const V centre = state.fields(f, site.offset);
    V laplacian{};
    Array<V, 3> ahead;
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      ahead[axis] = state.fields(f, site.offset + site.up[axis]) - centre;
      laplacian += ahead[axis] + (state.fields(f, site.offset + site.down[axis]) - centre);
      found.sums[gradient_sum] = multiply_add(T(0.5) * ahead[axis], ahead[axis], found.sums[gradient_sum]);
    }
    found.on[f] = force_(laplacian, slope);
    if (wants_stress()) add_outer_product(found.stress, per_area_, ahead);
  }

  // The stress of a gauge field takes f at the site.
  template <typename Component>
  KOKKOS_FORCEINLINE_FUNCTION static void add_electric_stress(int field, T weight, const Array<Component, 3>& momenta,
                                                              const Couplings& couplings, Found& found) {
    constexpr GaugeContent content = content_of<Model>();
    add_outer_product(found.stress, weight, momenta,
                      content.with_function.has(field)
                          ? times_each(reciprocal(couplings.value(content.function_of(field))), momenta)
                          : momenta);
  }
  template <typename Component>
  KOKKOS_FORCEINLINE_FUNCTION static void add_magnetic_stress(const GaugeState<T>& state, int field, T weight,
                                                              const Array<Component, 3>& magnetic, const Site& site,
                                                              Found& found) {
    constexpr GaugeContent content = content_of<Model>();
    add_outer_product(found.stress, weight, magnetic,
                      content.with_function.has(field)
                          ? times_each(state.derived(content.function_of(field), site.offset), magnetic)
                          : magnetic);
  }

  /// Minus the backward curl of f B.
  KOKKOS_FORCEINLINE_FUNCTION void add_u1(const GaugeState<T>& state, int g, const Site& site, Found& found) const {
    const int first = content_of<Model>().u1_array(g);
    const auto weighted = [&](int k, bool back_i, bool back_j) {
      return state.times_function(content_of<Model>(), g, state.magnetic(first, k, site, back_i, back_j), k, site,
                                  back_i, back_j);
    };
    Array<V, 3> magnetic;
    Array<V, 3> ahead;
    TEMPLAT_UNROLL
    for (int k = 0; k < 3; ++k) {
      magnetic[k] = state.magnetic(first, k, site);
      ahead[k] = weighted(k, false, false);
      found.sums[magnetic_sum] = multiply_add(magnetic[k], ahead[k], found.sums[magnetic_sum]);
    }
    TEMPLAT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3;
      const int k = (i + 2) % 3;
      found.on[first + i] = u1_.curl * ((ahead[j] - weighted(j, true, false)) - (ahead[k] - weighted(k, false, true)));
    }
    if (wants_stress()) add_magnetic_stress(state, g, u1_.magnetic_stress, magnetic, site, found);
  }

  /// Also adds its currents to the gauge fields.
  template <Algebra Which>
  KOKKOS_FORCEINLINE_FUNCTION void add_charged(const GaugeState<T>& state, int k,
                                               const Array<V, variable_count<Model> + 1>& slopes, const Site& site,
                                               const Turns& turns_ahead, const Turns& turns_behind,
                                               Found& found) const {
    constexpr GaugeContent content = content_of<Model>();
    const int first = content.charged_array(k);
    const auto turn = [k](const Array<V, carried>& of_axis) {
      return carried > 0 ? Complex<V>{of_axis[2 * k], of_axis[2 * k + 1]} : Complex<V>{};
    };
    const auto psi = state.fields.template multiplet<Which>(first, site.offset);
    Multiplet<Which, V> laplacian;
    Array<Multiplet<Which, V>, 3> ahead;
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if constexpr (Lean) forget_loaded_values();
      ahead[axis] = state.template difference<Which>(content, k, site, axis, turn(turns_ahead[axis]));
      const auto both =
          ahead[axis] + state.template difference<Which, false>(content, k, site, axis, turn(turns_behind[axis]));
      laplacian = axis == 0 ? both : laplacian + both;
      found.sums[gradient_sum] += norm_squared(ahead[axis]);
      TEMPLAT_UNROLL
      for (int g = 0; g != content.u1_fields; ++g) {
        V& force = found.on[content.u1_array(g, axis)];
        force = add_scaled(u1_.current * phase(k, g), cross(psi, ahead[axis]), force);
      }
      if constexpr (Which == Algebra::doublet && link_momenta > 0) {
        const Su2<V> current = colour_current(psi, ahead[axis]);
        TEMPLAT_UNROLL
        for (int b = 0; b < 3; ++b)
          found.on_links[3 * axis + b] = add_scaled(su2_.current, current[b + 1], found.on_links[3 * axis + b]);
      }
    }
    TEMPLAT_UNROLL
    for (int c = 0; c < psi.size; ++c) {
      constexpr bool has_parts = Which == Algebra::complex && content.has_parts > 0;
      const V slope = slopes[content.argument_of(k) + (has_parts ? c : 0)];
      found.on[first + c] = force_(laplacian[c], has_parts ? T(0.5) * slope : slope * psi[c]);
    }
    if (wants_stress()) add_outer_product(found.stress, 2 * per_area_, ahead);
  }

  /// From n + i to n by way of n - j.
  KOKKOS_FORCEINLINE_FUNCTION static Su2<V> staple_behind(const GaugeState<T>& state, int i, int j, const Site& site) {
    constexpr GaugeContent content = content_of<Model>();
    const std::int64_t behind = site.offset + site.down[j];
    return times<daggered>(state.link(content, i, behind) * state.link(content, j, behind + site.up[i]),
                           state.link(content, j, behind));
  }

  /// The logarithm of the plaquette, so that one colour alone gives the stress of a U(1) field.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Su2<V> magnetic_field(const Su2<V>& loop) const {
    const Su2<V> in_algebra{V{}, loop[1], loop[2], loop[3]};
    const Array<V, 2> sine_cosine{square_root(norm_squared(in_algebra)), loop[0]};
    return (to_magnetic_field_ * lane_by_lane<T, 1>(sine_cosine, AngleOverSine<T>())[0]) * in_algebra;
  }

  Model model_;
  AxionForces<T> axion_;
  CouplingForces<Model, T> coupling_forces_{};
  bool wants_stress_;
  Array<T, content_of<Model>().charged() * content_of<Model>().u1_fields> phases_{};
  ScalarForce<T> force_;
  Weights u1_;
  Weights su2_{};
  T per_area_;
  T potential_factor_;
  T to_magnetic_field_ = 0;
};

}  // namespace templat::detail
