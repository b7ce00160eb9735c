#include "templat/simulation/stability.hpp"

#include <algorithm>
#include <cmath>

#include "templat/core/errors.hpp"

namespace templat::detail {
namespace {

double limit_for(const RunSettings& settings, double a, double k_squared, double mass_squared) {
  const double omega_squared = k_squared / (a * a) + std::max(mass_squared, 0.0);
  return settings.scheme.stability_bound / (std::pow(a, settings.expansion.units.alpha) * std::sqrt(omega_squared));
}

}  // namespace

double stable_step(const RunSettings& settings, double a, const std::vector<double>& masses_squared) {
  const Geometry& geometry = settings.physics.geometry;
  return limit_for(settings, a, 4 * geometry.dimensions / (geometry.dx * geometry.dx),
                   settings.physics.model->largest_mass_squared(masses_squared));
}

double stable_step_at_start(const RunSettings& settings) {
  const Physics& physics = settings.physics;
  const std::vector<double> masses_squared = physics.initial_masses_squared();
  if (physics.has_fluctuations()) return stable_step(settings, settings.a0, masses_squared);
  const Content& content = physics.facts.content;
  const std::vector<double> slopes = physics.initial_potential().gradient;
  std::vector<double> of_moving(content.variables());
  for (int f = 0; f < content.variables(); ++f) {
    const bool pushed = slopes[f] != 0 && (f < content.singlets || physics.initial_phi(f) != 0);
    if (pushed || physics.facts.momenta[f] != 0) of_moving[f] = masses_squared[f];
  }
  return limit_for(settings, settings.a0, 0, physics.model->largest_mass_squared(of_moving));
}

void require_stable(const RunSettings& settings, double limit, const std::string& dt_origin) {
  if (settings.dt >= limit)
    throw InputError(dt_origin, ": dt = ", settings.dt, " is unstable: with dx = ", settings.physics.geometry.dx,
                     " and the masses at the start, ", settings.scheme.name, " needs dt < ", limit,
                     ". Lower dt, or use a coarser lattice.");
}

}  // namespace templat::detail
