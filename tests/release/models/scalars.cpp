#include "templat/simulation/model.hpp"

#include "scalars.hpp"

namespace {

using namespace templat;

/// phi lies in a well. chi is free, and may couple to curvature.
struct Scalars {
  static constexpr int scalars = 2;
  double frequency;

  explicit Scalars(ModelSetup& setup) {
    setup.name_fields({"phi", "chi"});
    setup.set("mean.twice", "2 * phi");
    const double mass = setup.positive_parameter("m");
    frequency = setup.positive_parameter("well", 3);
    if (setup.parameter("curved", 0) > 0) setup.couple_to_curvature(1);
    setup.scale_fluctuations(setup.parameter("of_fields", 1), setup.parameter("of_momenta", 1));
    const ProgramUnits units{.alpha = 0, .f_star = setup.initial_amplitude(0), .omega_star = mass * planck_mass};
    setup.set_units(units);
  }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, scalars>& fields) const {
    return terms(pow<2>(frequency) * pow<2>(fields[0] - centre_of_well) / 2);
  }
};

const RegisterModel<Scalars> registration("scalars", "a field in a well, and a free one");

}  // namespace
