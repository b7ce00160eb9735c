#pragma once

// The one header that a model file includes.

#include "templat/model/compiled_model.hpp"
#include "templat/model/registry.hpp"

namespace templat {

/// A constant of this type makes `Model` known to the `templat` command. A model has
///   static constexpr int scalars, complex_scalars, su2_doublets, u1_fields, su2_fields, as far as they are not 0;
///   a constructor from ModelSetup&, which reads its parameters and sets its units;
///   template <typename Real> KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, N>&) const,
/// which takes the real scalars, then the squared norms of the complex scalars and of the doublets, and returns
/// terms(...) in program units. It may have `void at_time(double t, double a)`, or with the Hubble rate as a third
/// argument, which updates its members. Its `metric`, `gauge_metric` and `gauge_mass_squared` are written like
/// `potential`: see docs/couplings.md, which also has `static constexpr bool axion_su2`.
/// With `static constexpr bool fluid = true` it needs no scalars, and may have `radiation(fields)`, `drag(fields, T)`
/// or `static constexpr bool higgsless = true`: see docs/fluids.md.
template <typename Model>
struct RegisterModel {
  static_assert(std::is_constructible_v<Model, ModelSetup&>, "a model needs a constructor that takes ModelSetup&");
  static_assert(
      std::is_base_of_v<detail::ReadyMadeModel, Model> || !detail::has_own_potential<Model> ||
          detail::HasPotential<Model>,
      "a model needs `template <typename Real> auto potential(const Array<Real, N>&) const`, where N counts its "
      "scalars of all kinds, that returns terms(...)");

  /// `keys` describes the model's own parameters for `templat keys`, each as {name, default or "required", help}.
  RegisterModel(const char* name, const char* description, const std::vector<detail::Key>& keys = {}) {
    detail::ModelEntry& entry = detail::registered_models()[name];
    entry.description = description;
    entry.make = detail::make_model<Model>;
    entry.keys = keys;
    if constexpr (std::is_base_of_v<detail::ReadyMadeModel, Model>)
      for (const detail::Key& key : Model::keys()) entry.keys.push_back(key);
  }
};

}  // namespace templat
