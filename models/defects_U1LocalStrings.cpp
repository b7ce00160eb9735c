#include "templat/physics/defects/defect_models.hpp"
#include "templat/simulation/model.hpp"

namespace {

using namespace templat;

/// V = lambda (|phi|^2 - v^2 / 2)^2 with a U(1) field, in conformal time.
struct AbelianHiggs : LocalStringModel {
  using LocalStringModel::LocalStringModel;

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, 1>& norm_squared) const {
    return terms(pow<2>(norm_squared[0] - 0.5));
  }
};

const RegisterModel<AbelianHiggs> registration("defects_U1LocalStrings",
                                               "local cosmic strings of the Abelian Higgs model");

}  // namespace
