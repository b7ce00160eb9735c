#include "templat/simulation/model.hpp"

namespace {

using namespace templat;

ProgramUnits given_units(ModelSetup& setup) {
  return {.alpha = setup.parameter("alpha", 1),
          .f_star = setup.parameter("f_star", 1),
          .omega_star = setup.parameter("omega_star", 1)};
}

/// Every kind of field, in units in which gravity is negligible unless f_star is raised.
struct Mixed {
  static constexpr int scalars = 1;
  static constexpr int complex_scalars = 2;
  static constexpr int su2_doublets = 1;
  static constexpr int u1_fields = 2;
  static constexpr int su2_fields = 1;
  double lambda;

  explicit Mixed(ModelSetup& setup) : lambda(setup.parameter("lambda", 0)) {
    setup.set_units(given_units(setup));
    setup.decouple_from_u1(1, 1);
  }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, 4>& fields) const {
    const auto& [chi, first, second, doublet] = fields;
    return terms(lambda * pow<2>(first + doublet), lambda * chi * chi * (1 + second));
  }
};

/// Charged fields with nothing to be charged under.
struct Ungauged {
  static constexpr int complex_scalars = 1;
  static constexpr int su2_doublets = 2;
  double mass_squared;

  explicit Ungauged(ModelSetup& setup) : mass_squared(setup.parameter("m2", 0)) { setup.set_units(given_units(setup)); }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, 3>& norms_squared) const {
    return terms(mass_squared * (norms_squared[0] + norms_squared[1] + norms_squared[2]));
  }
};

/// An axion with a charged field, beside a second U(1) field that it does not couple to.
struct ChargedAxion {
  static constexpr int scalars = 1;
  static constexpr int complex_scalars = 1;
  static constexpr int u1_fields = 2;
  static constexpr bool axion = true;

  explicit ChargedAxion(ModelSetup& setup) { setup.set_units(given_units(setup)); }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, 2>& fields) const {
    return terms(pow<2>(fields[0]) / 2, fields[1]);
  }
};

/// Few enough fields that a GPU stages its momenta and phases too.
struct Abelian {
  static constexpr int complex_scalars = 1;
  static constexpr int u1_fields = 1;

  explicit Abelian(ModelSetup& setup) { setup.set_units(given_units(setup)); }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, 1>& norm_squared) const {
    return terms(gauge_mass_squared(norm_squared[0]));
  }

  // A model's own names keep their meanings.
  static constexpr int gauge_metric = 2;
  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto gauge_mass_squared(const Real& norm_squared) const {
    return pow<gauge_metric>(norm_squared);
  }
};

[[maybe_unused]] const bool marching_models_are_registered = [] {
  detail::registered_models()["abelian_marching"].make = detail::make_model<Abelian, true>;
  detail::registered_models()["charged_axion_marching"].make = detail::make_model<ChargedAxion, true>;
  detail::registered_models()["mixed_marching"].make = detail::make_model<Mixed, true>;
  return true;
}();

const RegisterModel<Abelian> abelian("abelian", "a complex scalar and a U(1) field, for tests");
const RegisterModel<ChargedAxion> charged_axion("charged_axion", "an axion among other fields, for tests");
const RegisterModel<Mixed> mixed("mixed", "every kind of field, for tests");
const RegisterModel<Ungauged> ungauged("ungauged", "free complex fields, for tests");

}  // namespace
