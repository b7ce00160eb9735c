#include "templat/simulation/model.hpp"

namespace {

using namespace templat;

/// V = m2 phi^2 / 2, in units of 1 GeV and 1 / GeV, in which gravity is negligible unless f_star is raised.
struct Free {
  static constexpr int scalars = 1;
  double mass_squared;

  explicit Free(ModelSetup& setup) : mass_squared(setup.parameter("m2", 0)) {
    if (setup.parameter("coupled", 0) != 0) setup.couple_to_curvature(0);
    setup.set_units({.alpha = setup.parameter("alpha", 1),
                     .f_star = setup.parameter("f_star", 1),
                     .omega_star = setup.parameter("omega_star", 1)});
  }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, scalars>& phi) const {
    return terms(mass_squared * phi[0] * phi[0] / 2);
  }
};

const RegisterModel<Free> registration("free", "one free scalar, for tests");

}  // namespace
