#pragma once

#include "templat/lattice/site_sweep.hpp"
#include "templat/physics/scalars/potential_at.hpp"

namespace templat::detail {

/// The slopes of V by each of its arguments, and then V.
template <typename Model, typename T>
struct SlopesAndValue {
  static constexpr int count = variable_count<Model>;

  const Model& model;

  KOKKOS_FORCEINLINE_FUNCTION Array<T, count + 1> operator()(const Array<T, count>& variables) const {
    const auto potential = potential_at(model, variables);
    Array<T, count + 1> result;
    TEMPLAT_UNROLL
    for (int f = 0; f < count; ++f) result[f] = potential.gradient[f];
    result[count] = potential.value;
    return result;
  }
};

template <typename Model, typename T>
KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, variable_count<Model>> variables_at(const ArraySet<T>& fields,
                                                                                const Site& site) {
  constexpr ScalarContent content = scalar_content_of<Model>();
  Array<Lanes<T>, content.arguments()> variables;
  TEMPLAT_UNROLL
  for (int f = 0; f < variable_count<Model>; ++f) {
    // Parts are in the order of their arrays.
    const int parts = content.has_parts * content.complex_scalars;
    const int k = f - content.singlets - parts;
    variables[f] =
        k < parts ? fields(f, site.offset)
        : k < content.complex_scalars
            ? norm_squared(fields.template multiplet<Algebra::complex>(content.charged_array(k), site.offset))
            : norm_squared(fields.template multiplet<Algebra::doublet>(content.charged_array(k), site.offset));
  }
  return variables;
}

}  // namespace templat::detail
