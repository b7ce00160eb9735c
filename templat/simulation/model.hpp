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
/// terms(...) in program units.
template <typename Model>
struct RegisterModel {
  RegisterModel(const char* name, const char* description) {
    detail::ModelEntry& entry = detail::registered_models()[name];
    entry.description = description;
    entry.make = [](detail::Parameters& parameters, detail::ModelFacts& facts, const Communicator& /*ranks*/) {
      ModelSetup setup(parameters, detail::content_of<Model>(), facts);
      return std::make_shared<detail::CompiledModel<Model>>(Model(setup));
    };
  }
};

}  // namespace templat
