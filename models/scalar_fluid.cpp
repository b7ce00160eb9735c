#include "templat/simulation/model.hpp"

namespace {

using namespace templat;

/// A scalar with vacua at 0 and 1 in a fluid, in conformal time. The free energy is V - A T^4, and the step
/// s = phi^2 (3 - 2 phi) takes both V and A from one vacuum to the other.
struct ScalarFluid {
  static constexpr int scalars = 1;
  static constexpr bool fluid = true;
  double epsilon;
  double symmetric;  ///< A at phi = 0.
  double lost;       ///< How much less it is at phi = 1.
  double eta;

  explicit ScalarFluid(ModelSetup& setup)
      : epsilon(setup.positive_parameter("epsilon")),
        symmetric(epsilon / (3 * setup.positive_parameter("strength"))),
        lost(epsilon * std::pow(setup.positive_parameter("supercooling"), 4)),
        eta(setup.parameter("eta")) {
    setup.name_fields({"phi"});
    setup.set("kCutOff", "0");
    setup.set_units({.alpha = 1,
                     .f_star = setup.positive_parameter("fStar", planck_mass),
                     .omega_star = setup.positive_parameter("omegaStar")});
  }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION static Real step(const Real& phi) {
    return pow<2>(phi) * (3 - 2 * phi);
  }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, scalars>& fields) const {
    const auto& [phi] = fields;
    return terms(2 * pow<2>(phi * (1 - phi)) + epsilon * (1 - step(phi)));
  }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION Real radiation(const Array<Real, scalars>& fields) const {
    return symmetric - lost * step(fields[0]);
  }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto drag(const Array<Real, scalars>& /*fields*/, const Real& /*temperature*/) const {
    return terms(Real(eta));
  }
};

const RegisterModel<ScalarFluid> registration(
    "scalar_fluid", "a first-order transition of a scalar that drags a fluid along",
    {{"epsilon", "0.5", "The false vacuum lies this far above the true one, in units of f⋆²ω⋆²."},
     {"strength", "0.05", "This is `epsilon` over the thermal energy at the start, if `fluidTemperature` is 1."},
     {"supercooling", "0.8", "A `fluidTemperature` of 1 is this share of the critical temperature."},
     {"eta", "1.2", "This is the drag η between the scalar and the fluid, in units of ω⋆."},
     {"fStar", "m_p", "This is f⋆, in GeV, which is the value of φ in the true vacuum."},
     {"omegaStar", "1", "This is ω⋆, in GeV. Lengths and times are in units of 1/ω⋆."}});

}  // namespace
