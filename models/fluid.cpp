#include "templat/simulation/model.hpp"

namespace {

using namespace templat;

/// A relativistic fluid and nothing else, in conformal time.
struct Fluid {
  static constexpr bool fluid = true;

  explicit Fluid(ModelSetup& setup) {
    setup.set_units({.alpha = 1,
                     .f_star = setup.positive_parameter("fStar", planck_mass),
                     .omega_star = setup.positive_parameter("omegaStar")});
  }
};

const RegisterModel<Fluid> registration(
    "fluid", "a relativistic fluid, for sound waves and turbulence",
    {{"fStar", "m_p",
      "This is f⋆, in GeV. Energy densities are in units of f⋆²ω⋆², so it sets the strength of gravity."},
     {"omegaStar", "1", "This is ω⋆, in GeV. Lengths and times are in units of 1/ω⋆."}});

}  // namespace
