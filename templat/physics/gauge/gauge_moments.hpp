#pragma once

// The one pass that takes all averages of a model with charged scalars or gauge fields. It is compiled with the model.

#include "templat/physics/gauge/gauge_quantities.hpp"
#include "templat/physics/scalars/compiled_site_kernels.hpp"

namespace templat::detail {

/// In the order that GaugeFacts::moments states.
template <typename T, typename Model>
SetMoments gauge_moments(const Model& model, const GaugeFields& fields, const ScalarFields& scalars) {
  constexpr GaugeContent content = content_of<Model>();
  const OfVariables<Model, T, PotentialTerms<Model, T>> terms{model, ArraySet<T>::of(fields.fields())};
  const auto abelian =
      joined(std::tuple_cat(nearest_singlets<T, content.singlets>(scalars), std::tuple(terms),
                            known_sets<Model, ChargedQuantities<T, Algebra::complex>, content.complex_scalars>(fields),
                            known_sets<Model, U1Quantities<T>, content.u1_fields>(fields)));
  if constexpr (content.doublets + content.su2_fields == 0)
    return moments_together<T>(fields.state, abelian);
  else
    return moments_together<T>(
        fields.state, abelian,
        joined(std::tuple_cat(known_sets<Model, ChargedQuantities<T, Algebra::doublet>, content.doublets>(fields),
                              known_sets<Model, Su2Quantities<T>, content.su2_fields>(fields))));
}

}  // namespace templat::detail
