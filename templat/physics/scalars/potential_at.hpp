#pragma once

// A model's potential and its derivatives. Its arguments are the real scalars, and then the squared norms of the
// complex scalars and of the doublets. With `complex_parts`, a complex scalar gives its two parts instead.

#include "templat/cosmology/potential.hpp"
#include "templat/physics/scalars/scalar_content.hpp"

namespace templat::detail {

template <typename Model>
inline constexpr int variable_count = scalar_content_of<Model>().arguments();

template <typename Model>
inline constexpr int term_count = decltype(std::declval<const Model&>().potential(
    Array<Dual<double, variable_count<Model>>, variable_count<Model>>{}))::size();

template <typename Model, typename T>
struct PotentialAt {
  Array<T, term_count<Model>> terms;
  T value;
  Array<T, variable_count<Model>> gradient;
};

template <typename Number, int Count>
KOKKOS_FORCEINLINE_FUNCTION Number total_of(const Array<Number, Count>& terms) {
  Number total = terms[0];
  TEMPLAT_UNROLL
  for (int j = 1; j < Count; ++j) total += terms[j];
  return total;
}

template <typename Model, typename T>
KOKKOS_FORCEINLINE_FUNCTION PotentialAt<Model, T> potential_at(const Model& model,
                                                               const Array<T, variable_count<Model>>& phi) {
  using Number = Dual<T, variable_count<Model>>;
  Array<Number, variable_count<Model>> variables;
  TEMPLAT_UNROLL
  for (int f = 0; f < variable_count<Model>; ++f) variables[f] = Number::variable(phi[f], f);
  const auto terms = model.potential(variables);
  const Number total = total_of(terms);
  PotentialAt<Model, T> result;
  result.value = total.value;
  TEMPLAT_UNROLL
  for (int f = 0; f < variable_count<Model>; ++f) result.gradient[f] = total.slope[f];
  TEMPLAT_UNROLL
  for (int j = 0; j < term_count<Model>; ++j) result.terms[j] = terms[j].value;
  return result;
}

/// The second derivative of V by two of its arguments.
template <typename Model>
KOKKOS_FORCEINLINE_FUNCTION double second_derivative_at(const Model& model,
                                                        const Array<double, variable_count<Model>>& phi, int first,
                                                        int second) {
  using Inner = Dual<double, 1>;
  using Number = Dual<Inner, 1>;
  Array<Number, variable_count<Model>> variables;
  TEMPLAT_UNROLL
  for (int f = 0; f < variable_count<Model>; ++f) {
    variables[f] = f == second ? Number::variable(Inner(phi[f]), 0) : Number(phi[f]);
    if (f == first) variables[f].value = Inner::variable(phi[f], 0);
  }
  return total_of(model.potential(variables)).slope[0].slope[0];
}

/// That by each of its arguments twice.
template <typename Model>
KOKKOS_INLINE_FUNCTION Array<double, variable_count<Model>> curvatures_at(
    const Model& model, const Array<double, variable_count<Model>>& phi) {
  Array<double, variable_count<Model>> curvatures{};
  TEMPLAT_UNROLL
  for (int f = 0; f < variable_count<Model>; ++f) curvatures[f] = second_derivative_at(model, phi, f, f);
  return curvatures;
}

/// Of the norm of a charged field, from the derivatives of V by its square.
template <typename T>
KOKKOS_FORCEINLINE_FUNCTION T radial_mass_squared(T norm_squared, T slope, T curvature) {
  return slope + 2 * norm_squared * curvature;
}

/// The mass squared of variable `f`, from the arguments of V and its derivatives by them. Of two parts, the heavier
/// counts.
template <typename Numbers>
KOKKOS_FORCEINLINE_FUNCTION double mass_squared_of(const ScalarContent& content, int f, const Numbers& arguments,
                                                   const Numbers& slopes, const Numbers& curvatures) {
  if (f < content.singlets) return curvatures[f];
  const int at = content.argument_of(f - content.singlets);
  return content.passes_parts(f - content.singlets) ? larger(curvatures[at], curvatures[at + 1]) / 2
                                                    : radial_mass_squared(arguments[at], slopes[at], curvatures[at]);
}

}  // namespace templat::detail
