#include "templat/simulation/stability.hpp"

#include <algorithm>
#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/lattice/centred_weights.hpp"

namespace templat::detail {

double largest_k_squared(const Physics& physics) {
  return centred_weights(physics.radius).largest_eigenvalue() * physics.geometry.dimensions /
         std::pow(physics.geometry.dx, 2);
}

Frequencies frequencies_of(const Physics& physics, double a, const std::vector<double>& masses_squared,
                           bool inhomogeneous) {
  const double to_program_time = std::pow(a, physics.facts.units.alpha);
  const double mass = std::sqrt(std::max(physics.model->largest_mass_squared(masses_squared), 0.0));
  const double wavenumber = inhomogeneous ? std::sqrt(largest_k_squared(physics)) / a : 0;
  return {.fastest = to_program_time * std::hypot(wavenumber, mass),
          .of_mass = to_program_time * mass,
          .of_waves = physics.waves && physics.waves->whole_steps ? to_program_time * wavenumber : 0};
}

Frequencies frequencies_at_start(const RunSettings& settings) {
  const Physics& physics = settings.physics;
  const double a = settings.a0;
  std::vector<double> masses_squared = physics.initial_masses_squared();
  for (std::size_t f = 0; f < physics.facts.xis.size(); ++f)
    masses_squared[f] += physics.facts.xis[f] * physics.expansion.ricci(physics.homogeneous_sums(a), a);
  if (physics.is_inhomogeneous()) return frequencies_of(physics, a, masses_squared, true);
  const Content& content = physics.facts.content;
  const std::vector<double> slopes = physics.initial_potential().gradient;
  std::vector<double> of_moving(content.variables());
  for (int f = 0; f < content.variables(); ++f) {
    const bool pushed = slopes[f] != 0 && (f < content.singlets || physics.initial_phi(f) != 0);
    if (pushed || physics.facts.momenta[f] != 0) of_moving[f] = masses_squared[f];
  }
  return frequencies_of(physics, a, of_moving, false);
}

void require_stable(const RunSettings& settings, const Frequencies& frequencies, const std::string& dt_origin) {
  const double dt = settings.dt;
  const double limit = stable_step(settings, frequencies);
  if (!(dt >= limit)) return;
  if (dt < stable_step(settings, {.fastest = frequencies.fastest}))
    throw InputError(dt_origin, ": dt = ", dt, " is unstable for the gravitational waves, which need dt < ", limit,
                     ". Lower dt, or set doLFforGWs = false.");
  // A mass that is too large by itself stays so on any lattice.
  const bool mass_is_stable = dt < stable_step(settings, {.fastest = frequencies.of_mass});
  throw InputError(dt_origin, ": dt = ", dt, " is unstable: with dx = ", settings.physics.geometry.dx,
                   " and the masses at the start, ", settings.scheme.name, " needs dt < ", limit, ". Lower dt",
                   mass_is_stable ? ", or use a coarser lattice." : ".");
}

}  // namespace templat::detail
