#pragma once

// The one header that a model file includes.

#include "templat/cosmology/compiled_model.hpp"
#include "templat/simulation/registry.hpp"

namespace templat {

/// A constant of this type makes `Model` known to the `templat` command. A model has
///   static constexpr int scalars, complex_scalars, su2_doublets, u1_fields, su2_fields, as far as they are not 0;
///   a constructor from ModelSetup&, which reads its parameters and sets its units;
///   template <typename Real> KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, N>&) const,
/// which takes the real scalars, then the squared norms of the complex scalars and of the doublets, and returns
/// terms(...) in program units. It may have `metric`, like `potential` with a term for each real scalar, and
/// `void at_time(double t, double a)`, or with the Hubble rate as a third argument, which updates its members.
template <typename Model>
struct RegisterModel {
  static_assert(std::is_constructible_v<Model, ModelSetup&>, "a model needs a constructor that takes ModelSetup&");
  static_assert(
      requires(const Model& model, const Array<detail::Dual<double, 1>, detail::variable_count<Model>>& fields) {
        model.potential(fields).size();
      },
      "a model needs `template <typename Real> auto potential(const Array<Real, N>&) const`, where N counts its "
      "scalars of all kinds, that returns terms(...)");

  RegisterModel(const char* name, const char* description) {
    detail::ModelEntry& entry = detail::registered_models()[name];
    entry.description = description;
    entry.make = [](detail::Parameters& parameters, detail::ModelFacts& facts, const Communicator& ranks) {
      facts.uses_hubble = detail::TakesHubble<Model>;
      facts.uses_time = facts.uses_hubble || detail::TakesTime<Model>;
      ModelSetup setup(parameters, detail::content_of<Model>(), facts, ranks);
      const Model model(setup);
      return std::make_shared<detail::CompiledModel<Model>>(model, facts.uses_time);
    };
  }
};

}  // namespace templat
