#include "templat/simulation/model.hpp"

namespace {

using namespace templat;

/// A fluid that is heated and pushed by walls of a given speed, in conformal time.
struct Higgsless {
  static constexpr bool fluid = true;
  static constexpr bool higgsless = true;

  explicit Higgsless(ModelSetup& setup) {
    setup.set_units({.alpha = 1,
                     .f_star = setup.positive_parameter("fStar", planck_mass),
                     .omega_star = setup.positive_parameter("omegaStar")});
  }
};

const RegisterModel<Higgsless> registration(
    "higgsless", "a first-order transition in a fluid, with a given wall speed",
    {{"fStar", "m_p",
      "This is f⋆, in GeV. Energy densities are in units of f⋆²ω⋆², so it sets the strength of gravity."},
     {"omegaStar", "1", "This is ω⋆, in GeV. Lengths and times are in units of 1/ω⋆."}});

}  // namespace
