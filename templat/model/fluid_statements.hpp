#pragma once

// Passes on what a model says about a fluid, as the statements and functions that SectorSetup offers to any sector.

#include "templat/cosmology/model_facts.hpp"
#include "templat/model/compiled_function.hpp"
#include "templat/physics/scalars/potential_at.hpp"

namespace templat::detail {

template <typename Model>
concept HasFluid = std::is_same_v<decltype(Model::fluid), const bool> && Model::fluid;

/// The words with which a model that has a fluid states that.
template <typename Model>
std::set<std::string> fluid_statements_of() {
  std::set<std::string> words;
  if (Model::fluid) words.insert("fluid");
  if constexpr (requires { Model::higgsless; })
    if (Model::higgsless) words.insert("higgsless");
  return words;
}

template <typename Model>
using DualFields = Array<Dual<double, 1>, variable_count<Model>>;
template <typename Model>
concept HasRadiation = requires(const Model& model, const DualFields<Model>& fields) {
  model.radiation(fields);
};
template <typename Model>
concept HasDrag = requires(const Model& model, const DualFields<Model>& fields) {
  model.drag(fields, fields[0]);
};

/// A model may return one number in place of terms(...).
template <typename Real, typename Result>
KOKKOS_FORCEINLINE_FUNCTION auto as_terms(const Result& result) {
  if constexpr (std::is_convertible_v<Result, Real>)
    return Array<Real, 1>{Real(result)};
  else
    return result;
}

/// The potential, or the factor of the radiation, and then its derivative by each scalar.
template <typename Model, bool OfRadiation>
struct ValueAndSlopes {
  static constexpr int arguments = variable_count<Model>;
  static constexpr int results = 1 + arguments;
  Model model;

  template <typename T>
  KOKKOS_FORCEINLINE_FUNCTION Array<T, results> operator()(const Array<T, arguments>& fields) const {
    using Real = Dual<T, arguments>;
    Array<Real, arguments> variables;
    TEMPLAT_UNROLL
    for (int f = 0; f < arguments; ++f) variables[f] = Real::variable(fields[f], f);
    Real total;
    if constexpr (OfRadiation)
      total = total_of(as_terms<Real>(model.radiation(variables)));
    else
      total = total_of(model.potential(variables));
    Array<T, results> found;
    found[0] = total.value;
    TEMPLAT_UNROLL
    for (int f = 0; f < arguments; ++f) found[1 + f] = total.slope[f];
    return found;
  }
};

/// The drag of each scalar, from the scalars and the temperature.
template <typename Model>
struct Drags {
  static constexpr int results = variable_count<Model>;
  static constexpr int arguments = results + 1;
  Model model;

  template <typename T>
  KOKKOS_FORCEINLINE_FUNCTION Array<T, results> operator()(const Array<T, arguments>& values) const {
    using Real = Dual<T, 1>;
    Array<Real, results> fields;
    TEMPLAT_UNROLL
    for (int f = 0; f < results; ++f) fields[f] = Real(values[f]);
    const auto drags = as_terms<Real>(model.drag(fields, Real(values[results])));
    static_assert(std::decay_t<decltype(drags)>::size() == results,
                  "a model's drag returns terms(...) with one term for each real scalar");
    Array<T, results> found;
    TEMPLAT_UNROLL
    for (int f = 0; f < results; ++f) found[f] = drags[f].value;
    return found;
  }
};

template <typename Model>
void offer_fluid_functions(const std::shared_ptr<const Model>& model, ModelFacts& facts) {
  facts.functions.emplace("potential", compile_function<ValueAndSlopes<Model, false>>(model));
  if constexpr (HasRadiation<Model>)
    facts.functions.emplace("radiation", compile_function<ValueAndSlopes<Model, true>>(model));
  if constexpr (HasDrag<Model>) facts.functions.emplace("drag", compile_function<Drags<Model>>(model));
  // Without these, a function of the wrong form would be left out unsaid.
  static_assert(
      HasRadiation<Model> || !requires { &Model::radiation; },
      "with a fluid, `radiation` is a function: template <typename Real> auto radiation(const Array<Real, "
      "N>&) const");
  static_assert(
      HasDrag<Model> || !requires { &Model::drag; },
      "with a fluid, `drag` is a function: template <typename Real> auto drag(const Array<Real, N>&, const "
      "Real& T) const");
}

}  // namespace templat::detail
