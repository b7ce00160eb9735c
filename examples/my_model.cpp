// Run it with: templat run my_model.cpp
// It takes its parameters from my_model.in. See docs/models.md for all that a model can state.

#include "templat/simulation/model.hpp"

using namespace templat;

namespace {

/// V = m^2 phi^2 / 2 + g^2 phi^2 chi^2 / 2
struct Model {
  // There can also be complex_scalars, su2_doublets, u1_fields and su2_fields.
  static constexpr int scalars = 2;

  // What the potential needs. Members are plain numbers.
  double q;

  explicit Model(ModelSetup& setup) {
    // The names that formulas in the parameter file use.
    setup.name_fields({"phi", "chi"});

    // Each parameter is a key. A second argument is its default.
    const double mass = setup.positive_parameter("m");
    const double phi_0 = setup.initial_amplitude(0);
    q = pow<2>(setup.parameter("g") * phi_0 / mass);

    // Fields are in units of f_star, and rates of omega_star, both in GeV. alpha is 0 for cosmic time, 1 for conformal.
    setup.set_units({.alpha = 0, .f_star = phi_0, .omega_star = mass});
  }

  /// V / (f_star omega_star)^2, in terms that are reported one by one. The derivatives are automatic.
  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, scalars>& fields) const {
    const auto& [phi, chi] = fields;
    return terms(pow<2>(phi) / 2, q / 2 * pow<2>(phi * chi));
  }
};

const RegisterModel<Model> registration("my_model", "a massive inflaton coupled to a second scalar");

}  // namespace
