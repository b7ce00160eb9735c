#pragma once

#include "templat/physics/scalars/scalar_content.hpp"

namespace templat::detail {

/// Some of a model's gauge fields. The U(1) fields count from 0, and SU(2) follows them.
struct GaugeFieldSet {
  unsigned bits = 0;
  int count = 0;

  KOKKOS_FORCEINLINE_FUNCTION constexpr bool has(int field) const { return (bits >> field & 1) != 0; }
  /// How many of them come before that field.
  KOKKOS_FORCEINLINE_FUNCTION constexpr int before(int field) const {
    int found = 0;
    for (int earlier = 0; earlier < field; ++earlier) found += has(earlier) ? 1 : 0;
    return found;
  }
  KOKKOS_FORCEINLINE_FUNCTION constexpr void add(int field) {
    count += has(field) ? 0 : 1;
    bits |= 1U << field;
  }
};

/// The gauge fields of a model. Their arrays follow those of the scalars: the U(1) potentials, the Stueckelberg field
/// theta of each massive one, and the links of SU(2).
struct GaugeContent : ScalarContent {
  int u1_fields = 0;
  int su2_fields = 0;
  int axions = 0;               ///< 1 if the first real scalar couples to the first U(1) field.
  int su2_axions = 0;           ///< 1 if it couples to the SU(2) field.
  GaugeFieldSet with_function;  ///< Those with a kinetic function f.
  GaugeFieldSet with_mass;

  KOKKOS_FORCEINLINE_FUNCTION constexpr bool only_singlets() const { return charged() + u1_fields + su2_fields == 0; }
  /// The number of SU(2) among the gauge fields.
  KOKKOS_FORCEINLINE_FUNCTION constexpr int su2() const { return u1_fields; }

  KOKKOS_FORCEINLINE_FUNCTION constexpr int u1_array(int field, int axis = 0) const {
    return charged_array(charged()) + 3 * field + axis;
  }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int theta_array(int field) const {
    return u1_array(u1_fields) + with_mass.before(field);
  }
  /// A link has four parts, and its momentum three.
  KOKKOS_FORCEINLINE_FUNCTION constexpr int link_array(int axis = 0) const {
    return u1_array(u1_fields) + with_mass.count + 4 * axis;
  }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int link_momentum_array(int axis = 0) const { return link_array() + 3 * axis; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int field_arrays() const { return link_array(3 * su2_fields); }

  /// The couplings are the functions of the real scalars: each f, and then each mass squared.
  KOKKOS_FORCEINLINE_FUNCTION constexpr int couplings() const { return with_function.count + with_mass.count; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int function_of(int field) const { return with_function.before(field); }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int mass_of(int field) const {
    return with_function.count + with_mass.before(field);
  }

  /// Whether an array takes the split drift of a model with couplings: a real scalar's, or one with a coupling in its
  /// velocity.
  KOKKOS_FORCEINLINE_FUNCTION constexpr bool is_split(int array) const {
    if (array < u1_array(0)) return array < singlets && couplings() > 0;
    if (array < u1_array(u1_fields)) return with_function.has((array - u1_array(0)) / 3);
    return array < link_array() || with_function.has(su2());
  }

  /// The derived arrays are worked out from the state. They hold the couplings, and for an axion of SU(2) the momenta
  /// p of the links without its term, and then the clovers.
  KOKKOS_FORCEINLINE_FUNCTION constexpr int kinetic_momentum_array(int axis = 0) const {
    return couplings() + 3 * axis;
  }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int clover_array(int axis = 0) const {
    return kinetic_momentum_array(3 + axis);
  }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int derived_arrays() const { return couplings() + 18 * su2_axions; }
};

/// A text model says which of the terms of `gauge_metric` and `gauge_mass_squared` it has given, one bit for each.
struct GivenCouplings {
  unsigned functions;
  unsigned masses;
};

// Their argument is that of the potential, or only its real scalars. A function of that name which takes a single
// number is the model's own helper.
template <typename Model, int Arguments>
concept HasGaugeMetric = !requires(const Model& model) {
  model.gauge_metric(Dual<double, 1>());
}
&&requires(const Model& model, const Array<Dual<double, 1>, Arguments>& fields) { model.gauge_metric(fields).size(); };
template <typename Model, int Arguments>
concept HasGaugeMass = !requires(const Model& model) {
  model.gauge_mass_squared(Dual<double, 1>());
}
&&requires(const Model& model, const Array<Dual<double, 1>, Arguments>& fields) {
  model.gauge_mass_squared(fields).size();
};
template <typename Model>
concept GivesCouplings = std::is_same_v<decltype(Model::given_couplings), const GivenCouplings>;
template <typename Model>
concept HasSu2Axion = std::is_same_v<decltype(Model::axion_su2), const bool> && Model::axion_su2;

/// The terms of the model's `gauge_metric`, or of its `gauge_mass_squared`. There are none if it lacks that function.
template <bool OfMasses, typename Model, typename Real, int Count>
KOKKOS_FORCEINLINE_FUNCTION auto coupling_terms(const Model& model, const Array<Real, Count>& singlets) {
  constexpr ScalarContent content = scalar_content_of<Model>();
  constexpr int taken =
      (OfMasses ? HasGaugeMass<Model, content.arguments()> : HasGaugeMetric<Model, content.arguments()>)
          ? content.arguments()
          : content.singlets;
  Array<Real, taken> fields;
  TEMPLAT_UNROLL
  for (int f = 0; f != taken; ++f) fields[f] = f < content.singlets ? singlets[f] : Real(NAN);
  if constexpr (OfMasses && HasGaugeMass<Model, taken>)
    return model.gauge_mass_squared(fields);
  else if constexpr (!OfMasses && HasGaugeMetric<Model, taken>)
    return model.gauge_metric(fields);
  else
    return Array<Real, 0>{};
}

template <bool OfMasses, typename Model>
inline constexpr int coupling_term_count = decltype(coupling_terms<OfMasses>(
    std::declval<const Model&>(), Array<Dual<double, 1>, scalar_content_of<Model>().singlets>{}))::size();

template <typename Model>
KOKKOS_INLINE_FUNCTION constexpr void add_couplings_of(GaugeContent& content) {
  GivenCouplings given{~0U, ~0U};
  if constexpr (GivesCouplings<Model>) given = {Model::given_couplings.functions, Model::given_couplings.masses};
  // The field of an axion cannot have a function. Its term is checked when the run is set up.
  for (int field = 0; field < coupling_term_count<false, Model>; ++field)
    if ((given.functions >> field & 1) != 0 && !(field == 0 && content.axions > 0) &&
        !(field == content.su2() && content.su2_axions > 0))
      content.with_function.add(field);
  for (int field = 0; field < coupling_term_count<true, Model>; ++field)
    if ((given.masses >> field & 1) != 0) content.with_mass.add(field);
}

template <typename Model>
concept HasGaugeFields = requires {
  requires Model::u1_fields >
  0;
}
|| requires {
  requires Model::su2_fields >
  0;
};

/// The counts that `Model` declares. The others are 0.
template <typename Model>
KOKKOS_INLINE_FUNCTION constexpr GaugeContent declared_content() {
  GaugeContent content{scalar_content_of<Model>()};
  if constexpr (requires { Model::u1_fields; }) content.u1_fields = Model::u1_fields;
  if constexpr (requires { Model::su2_fields; }) content.su2_fields = Model::su2_fields;
  if constexpr (requires { Model::axion; }) content.axions = Model::axion ? 1 : 0;
  if constexpr (HasSu2Axion<Model>) content.su2_axions = 1;
  if constexpr (HasGaugeFields<Model>) add_couplings_of<Model>(content);
  return content;
}

/// The same, which the compiler always works out by itself.
template <typename Model>
KOKKOS_FORCEINLINE_FUNCTION constexpr GaugeContent content_of() {
  constexpr GaugeContent content = declared_content<Model>();
  return content;
}

}  // namespace templat::detail
