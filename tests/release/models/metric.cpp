#include "templat/simulation/model.hpp"

namespace {

using namespace templat;

/// The model of metric.model: a free particle in polar coordinates, and a field that the time and the expansion push.
struct Metric {
  static constexpr int scalars = 3;
  PotentialTable product;
  double push = 0;

  explicit Metric(ModelSetup& setup) {
    setup.set("product", "product.txt");
    product = setup.table("product", 2);
    setup.set_units({.alpha = 0, .f_star = 1, .omega_star = 1});
  }

  void at_time(double t, double a, double hubble) {
    product.move_to(t);
    push = a * a * hubble;
  }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto metric(const Array<Real, scalars>& fields) const {
    return terms(Real(1), pow<2>(fields[0]), 1);
  }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, scalars>& fields) const {
    return terms(product(fields[2]), push * fields[2]);
  }
};

const RegisterModel<Metric> registration("metric", "a field-space metric, and a potential that depends on time");

}  // namespace
