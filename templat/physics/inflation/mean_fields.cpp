#include "templat/physics/inflation/mean_fields.hpp"

#include <cmath>
#include <numeric>

namespace templat::detail {

MeanFields::MeanFields(Matter& matter, const Moment& moment, const Averages& averages)
    : a(moment.a),
      mean(matter.engine().mean_matter(averages.sums, a)),
      hubble(std::sqrt(matter.universe.units.gravity() * mean.density / 3)) {
  for (int f = 0; f < scalars_of(matter).physics.content.singlets; ++f) {
    phi.push_back(averages.rows[f].quantities[0].value);
    velocity.push_back(averages.rows[f].quantities[1].value / std::pow(a, matter.universe.units.alpha));
  }
}

MeanFields MeanFields::of(Matter& matter, const Measured& now) {
  if (!now.averages.rows.empty()) return {matter, now.moment, now.averages};
  Averages averages{.sums = Sums(matter.state.sums)};
  scalars_of(matter).add_averages(now.moment, averages);
  return {matter, now.moment, averages};
}

double MeanFields::speed_squared() const {
  return std::inner_product(velocity.begin(), velocity.end(), velocity.begin(), 0.0);
}

Homogeneous MeanFields::as_universe(const ScalarPhysics& physics) const {
  const double gravity = physics.universe.units.gravity();
  const double own_hubble =
      std::sqrt(gravity * physics.model->at(phi).value / (3 - gravity * speed_squared() / (2 * hubble * hubble)));
  Homogeneous universe(physics, physics.universe.expansion, Homogeneous::Clock::efolds);
  universe.efolds = std::log(a);
  universe.phi = phi;
  for (std::size_t f = 0; f < phi.size(); ++f) universe.velocity[f] = velocity[f] * own_hubble / hubble;
  universe.settle();
  return universe;
}

}  // namespace templat::detail
