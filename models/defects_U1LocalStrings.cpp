#include "templat/simulation/model.hpp"

namespace {

using namespace templat;
using namespace templat::detail;

/// V = lambda (|phi|^2 - v^2 / 2)^2 with a U(1) field, in conformal time.
struct AbelianHiggs {
  static constexpr int complex_scalars = 1;
  static constexpr int u1_fields = 1;

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, 1>& norm_squared) const {
    return terms(pow<2>(norm_squared[0] - 0.5));
  }
};

[[maybe_unused]] const bool registered = [] {
  ModelEntry& entry = registered_models()["defects_U1LocalStrings"];
  entry.description = "local cosmic strings of the Abelian Higgs model";
  entry.make = [](Parameters& parameters, ModelFacts& facts, const Communicator& /*ranks*/) {
    read_defect_facts(parameters, {.complex_scalars = 1, .u1_fields = 1, .local_strings = 1}, facts);
    return std::make_shared<CompiledModel<AbelianHiggs>>(AbelianHiggs());
  };
  return true;
}();

}  // namespace
