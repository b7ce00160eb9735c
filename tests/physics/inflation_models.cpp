#include "templat/simulation/model.hpp"

namespace {

using namespace templat;

/// In units of m_p and of 1.5e13 GeV: a constant, a mass, an exponential, and Starobinsky's plateau with a bump. Each
/// has a factor that is 0 unless it is given.
struct Inflaton {
  static constexpr int scalars = 1;
  double constant;
  double mass_squared;
  double exponential;
  double plateau;
  double bump;

  explicit Inflaton(ModelSetup& setup)
      : constant(setup.parameter("V0", 0)),
        mass_squared(setup.parameter("m2", 0)),
        exponential(setup.parameter("exponential", 0)),
        plateau(setup.parameter("plateau", 0)),
        bump(setup.parameter("bump", 0)) {
    setup.name_fields({"phi"});
    setup.set_units(
        {.alpha = setup.parameter("alpha", 0), .f_star = planck_mass, .omega_star = setup.parameter("m", 1.5e13)});
  }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, scalars>& phi) const {
    return terms(constant + mass_squared * phi[0] * phi[0] / 2 + exponential * exp(-phi[0] / 2.23606797749979) +
                 0.75 * plateau * pow<2>(1 - exp(-0.816496580927726 * phi[0])) *
                     (1 + bump * exp(-pow<2>(phi[0] - 4.6) / 2e-4)));
  }
};

/// V = phi^2 / 2 + 25 chi^2 / 2, turned by an angle in the plane of the fields.
struct TwoInflatons {
  static constexpr int scalars = 2;
  double cosine;
  double sine;

  explicit TwoInflatons(ModelSetup& setup)
      : cosine(std::cos(setup.parameter("angle", 0))), sine(std::sin(setup.parameter("angle", 0))) {
    setup.name_fields({"phi", "chi"});
    setup.set_units(
        {.alpha = setup.parameter("alpha", 0), .f_star = setup.parameter("f", 1) * planck_mass, .omega_star = 1.5e13});
  }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, scalars>& phi) const {
    return terms(pow<2>(cosine * phi[0] + sine * phi[1]) / 2 + 12.5 * pow<2>(cosine * phi[1] - sine * phi[0]));
  }
};

const RegisterModel<Inflaton> inflaton("inflaton", "one inflaton, for tests");
const RegisterModel<TwoInflatons> two_inflatons("two_inflatons", "two inflatons with different masses, for tests");

}  // namespace
