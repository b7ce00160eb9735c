#include "templat/simulation/model.hpp"

namespace {

using namespace templat;

/// The global strings of defects_ONGlobal, as a user would write them.
struct TwoFields {
  static constexpr int scalars = 2;
  double lambda;
  double fat = 0;

  explicit TwoFields(ModelSetup& setup) : lambda(setup.parameter("lambda", 1)) {
    setup.set_units({.alpha = 1, .f_star = 1, .omega_star = 1});
    setup.name_fields({"p1", "p2"});
    for (const char* key : {"objects.height", "regridVacuum"})
      if (setup.parameter("takes_keys", 0) != 0) lambda *= setup.parameter(key, 1);
  }

  void at_core_factor(double factor) { fat = factor; }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, scalars>& phi) const {
    return terms(lambda * fat / 4 * pow<2>(pow<2>(phi[0]) + pow<2>(phi[1]) - 1));
  }
};

/// V = |psi|^2 + |psi|^4 + tilt |psi|^3 cos(3 arg psi) + split Re(psi)^2, beside a U(1) field.
struct Tilted {
  static constexpr int complex_scalars = 1;
  static constexpr int u1_fields = 1;
  static constexpr bool complex_parts = true;
  double tilt;
  double split;

  explicit Tilted(ModelSetup& setup) : tilt(setup.parameter("tilt", 0)), split(setup.parameter("split", 0)) {
    setup.set_units({.alpha = 1, .f_star = setup.parameter("f_star", 1), .omega_star = 1});
    setup.name_fields({"psi"});
    setup.set("CSU1_charges", "0");
  }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, 2>& parts) const {
    const Real squared = pow<2>(parts[0]) + pow<2>(parts[1]);
    return terms(squared + pow<2>(squared) + split * pow<2>(parts[0]),
                 tilt * pow<3>(hypot(parts[0], parts[1])) * cos(3 * atan2(parts[1], parts[0])));
  }
};

const RegisterModel<TwoFields> two_fields("two_fields", "global strings with a factor for their cores, for tests");
const RegisterModel<Tilted> tilted("tilted", "a potential in the parts of a complex scalar, for tests");

}  // namespace
