#pragma once

// The one pass that takes all averages of a model whose scalars together form one kind of defect, with the energies in
// the cores and the size of the defects.

#include "templat/physics/defects/core_quantities.hpp"
#include "templat/physics/defects/structure.hpp"
#include "templat/physics/gauge/gauge_moments.hpp"

namespace templat::detail {

/// The sets that GaugeFacts::moments lists, with `terms` for those of the potential. Then come the CoreEnergies, and if
/// it `counts` the mean for size_from. `Model` gives only the content.
template <typename T, typename Model, typename Terms, typename Core>
SetMoments moments_with_cores(const GaugeFields& fields, const ScalarFields& scalars, const Terms& terms,
                              const CoreQuantities<T, Core>& cores, bool counts) {
  constexpr GaugeContent content = content_of<Model>();
  using Global = std::tuple_element_t<content.charged_array(content.charged()) - 1,
                                      std::tuple<WallLinks<T>, Windings<T, false>, Degrees<T>>>;
  using Structure = std::conditional_t<(content.u1_fields > 0), WindingsOfOneCharge<T>, Global>;
  Structure structure;
  structure.parts = DefectParts<T>::of(fields, fields.fields(), 0);
  return moments_together<T>(
      fields.state,
      joined(std::tuple_cat(nearest_singlets<T, content.singlets>(scalars), std::tuple(terms),
                            known_sets<Model, ChargedQuantities<T, Algebra::complex>, content.complex_scalars>(fields),
                            known_sets<Model, U1Quantities<T>, content.u1_fields>(fields),
                            std::tuple(OfKnownModel<Model, CoreQuantities<T, Core>>{cores}))),
      Several<Structure>{structure, counts ? 1 : 0});
}

/// W = (1 - F^2 / v^2)^2 where that is inside the vacuum, for the field F of all the scalars.
template <typename Model, typename T>
struct PlainCore {
  using V = Lanes<T>;
  OfVariables<Model, T, PotentialTerms<Model, T>> terms;
  T per_vacuum;  ///< For the sum of the squares of the arrays.

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 2> operator()(const ArraySet<T>& fields, const GaugeContent& /*content*/,
                                                     const Site& site) const {
    constexpr GaugeContent content = content_of<Model>();
    V squares{};
    TEMPLAT_UNROLL
    for (int c = 0; c < content.charged_array(content.charged()); ++c)
      squares = multiply_add(fields(c, site.offset), fields(c, site.offset), squares);
    const V depth = 1 - per_vacuum * squares;
    return {depth > 0 ? depth * depth : V{}, total_of(terms(site))};
  }
};

template <typename T, typename Model>
SetMoments moments_with_plain_cores(const Model& model, const GaugeFields& fields, const ScalarFields& scalars,
                                    double vacuum) {
  const OfVariables<Model, T, PotentialTerms<Model, T>> terms{model, ArraySet<T>::of(fields.fields())};
  const PlainCore<Model, T> core{terms,
                                 static_cast<T>((fields.content.complex_scalars > 0 ? 2 : 1) / (vacuum * vacuum))};
  return moments_with_cores<T, Model>(fields, scalars, terms,
                                      CoreQuantities<T, PlainCore<Model, T>>::of(core, fields, 1), true);
}

}  // namespace templat::detail
