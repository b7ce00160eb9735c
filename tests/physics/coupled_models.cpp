// Models with a full field-space metric, kinetic functions, masses, and an axion of SU(2).

#include "templat/simulation/model.hpp"

namespace {

using namespace templat;

void take_units(ModelSetup& setup) {
  setup.set_units({.alpha = setup.parameter("alpha", 0),
                   .f_star = setup.parameter("f_star", 1),
                   .omega_star = setup.parameter("omega_star", 1)});
}

/// Without `bend`, the first two fields span a flat space, with the Cartesian coordinates u = phi + chi^2 / 2 and chi.
struct Curved {
  static constexpr int scalars = 3;
  double bend;

  explicit Curved(ModelSetup& setup) : bend(setup.parameter("bend", 0)) {
    take_units(setup);
    setup.name_fields({"phi", "chi", "sigma"});
  }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, 3>& fields) const {
    const auto& [phi, chi, sigma] = fields;
    return terms(pow<2>(phi + chi * chi / 2) / 2 + 2 * chi * chi, 4.5 * sigma * sigma);
  }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto metric(const Array<Real, 3>& fields) const {
    const auto& [phi, chi, sigma] = fields;
    return terms(Real(1), chi, bend * sigma, 1 + chi * chi, bend * phi * sigma, 1 + bend * phi);
  }
};

/// Two U(1) fields with kinetic functions, of which the first has a mass.
struct Dilaton {
  static constexpr int scalars = 1;
  static constexpr int u1_fields = 2;
  double b;
  double slope;

  explicit Dilaton(ModelSetup& setup) : b(setup.parameter("b", 0.4)), slope(setup.parameter("slope", 0.3)) {
    take_units(setup);
    setup.name_fields({"phi"});
  }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, 1>& phi) const {
    return terms(pow<2>(phi[0]) / 2);
  }
  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto gauge_metric(const Array<Real, 1>& phi) const {
    return terms(1.5 + slope * phi[0], exp(b * phi[0]));
  }
  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto gauge_mass_squared(const Array<Real, 1>& phi) const {
    return terms(2 + pow<2>(phi[0]));
  }
};

/// A massive field with a charged scalar. Its mass is a constant unless `slope` is given.
struct Proca {
  static constexpr int scalars = 1;
  static constexpr int complex_scalars = 1;
  static constexpr int u1_fields = 1;
  double mass_squared;
  double slope;

  explicit Proca(ModelSetup& setup) : mass_squared(setup.parameter("m2", 2)), slope(setup.parameter("slope", 0)) {
    take_units(setup);
    setup.name_fields({"phi", "psi"});
  }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, 2>& fields) const {
    return terms(pow<2>(fields[0]) / 2 + fields[1]);
  }
  /// It takes the real scalars alone.
  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto gauge_mass_squared(const Array<Real, 1>& phi) const {
    return terms(slope == 0 ? Real(mass_squared) : mass_squared + slope * phi[0]);
  }
};

/// A doublet, whose two gauge fields have kinetic functions of two scalars.
struct Dressed {
  static constexpr int scalars = 2;
  static constexpr int su2_doublets = 1;
  static constexpr int u1_fields = 1;
  static constexpr int su2_fields = 1;

  explicit Dressed(ModelSetup& setup) {
    take_units(setup);
    setup.name_fields({"phi", "chi", "Phi"});
  }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, 3>& fields) const {
    return terms(pow<2>(fields[0]) / 2 + fields[2] * pow<2>(fields[1]));
  }
  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto gauge_metric(const Array<Real, 3>& fields) const {
    const Real function = 1.5 + 0.5 * fields[0] + pow<2>(fields[1]);
    return terms(function, function);
  }
};

/// An axion of SU(2), with a doublet.
struct Chromo {
  static constexpr int scalars = 1;
  static constexpr int su2_doublets = 1;
  static constexpr int su2_fields = 1;
  static constexpr bool axion_su2 = true;
  double mass_squared;

  explicit Chromo(ModelSetup& setup) : mass_squared(setup.parameter("m2", 1)) {
    take_units(setup);
    setup.name_fields({"phi", "Phi"});
  }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, 2>& fields) const {
    return terms(mass_squared * (pow<2>(fields[0]) / 2 + fields[1]));
  }
};

/// The axion of a massive U(1) field, whose kinetic function must be 1.
struct MassiveAxion {
  static constexpr int scalars = 1;
  static constexpr int u1_fields = 1;
  static constexpr bool axion = true;
  double function;

  explicit MassiveAxion(ModelSetup& setup) : function(setup.parameter("f", 1)) { take_units(setup); }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, 1>& phi) const {
    return terms(pow<2>(phi[0]) / 2);
  }
  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto gauge_metric(const Array<Real, 1>& /*phi*/) const {
    return terms(Real(function));
  }
  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto gauge_mass_squared(const Array<Real, 1>& phi) const {
    return terms(2 + phi[0]);
  }
};

[[maybe_unused]] const bool coupled_marching_models_are_registered = [] {
  detail::registered_models()["curved_marching"].make = detail::make_model<Curved, true>;
  detail::registered_models()["dilaton_marching"].make = detail::make_model<Dilaton, true>;
  detail::registered_models()["proca_marching"].make = detail::make_model<Proca, true>;
  return true;
}();

const RegisterModel<Curved> curved("curved", "a full field-space metric, for tests");
const RegisterModel<Dilaton> dilaton("dilaton", "kinetic functions of U(1) fields, for tests");
const RegisterModel<Proca> proca("proca", "a massive vector, for tests");
const RegisterModel<Dressed> dressed("dressed", "kinetic functions of U(1) and SU(2), for tests");
const RegisterModel<Chromo> chromo("chromo", "an axion of SU(2), for tests");
const RegisterModel<MassiveAxion> massive_axion("massive_axion", "an axion of a massive vector, for tests");

}  // namespace
