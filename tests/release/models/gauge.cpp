#include "templat/simulation/model.hpp"

#include <numbers>

namespace {

using namespace templat;

/// The model of gauge.model. phi is an axion, and nothing is charged under its gauge field, the first.
/// probe feels every function and operator, and a table.
struct Gauge {
  static constexpr int scalars = 2;
  static constexpr int complex_scalars = 1;
  static constexpr int su2_doublets = 1;
  static constexpr int u1_fields = 2;
  static constexpr int su2_fields = 1;
  static constexpr bool axion = true;
  double mass;
  double lift = 0;
  PotentialTable arch;

  explicit Gauge(ModelSetup& setup) : mass(setup.parameter("m") / setup.initial_amplitude(3)) {
    setup.decouple_from_u1(2);
    setup.decouple_from_u1(3, 0);
    setup.set("CSU1_charges", "2");
    setup.set("arch", "arch.txt");
    arch = setup.table("arch");
    setup.set_units({.f_star = setup.initial_amplitude(2), .omega_star = setup.initial_amplitude(3)});
  }

  void at_time(double t, double a) { lift = t * a; }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, 4>& fields) const {
    const auto& [phi, probe, psi_squared, doublet_squared] = fields;
    Real cube = +probe;
    cube *= 2 * pow<2>(probe);
    cube += 1;
    cube -= pow<0>(probe);
    cube /= 2;
    const bool inside = probe > 0 && probe >= 0.01 && probe < 2 && probe <= 1;
    return terms(pow<2>(mass * phi) / 2, 4 * psi_squared, 9 * doublet_squared, lift,
                 18 * pow<2>(probe - 0.5) + arch(probe),
                 sqrt(probe) + 2 * exp(-probe) + 3 * expm1(probe) - log(probe) / 4 + log1p(probe) / 5,
                 sin(std::numbers::pi * probe) + 2 * cos(probe) + tan(probe) / 3 - atan(probe) / 4,
                 sinh(probe) - 2 * cosh(probe) + tanh(probe) / 3,
                 abs(probe - 2) + 2 * abs(probe) + pow(probe, 1.5) + pow<-2>(probe) / 100, inside ? cube : Real(0));
  }
};

const RegisterModel<Gauge> registration("gauge", "every kind of field, and every function of a potential");

}  // namespace
