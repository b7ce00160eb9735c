#include "templat/simulation/stability.hpp"

#include <algorithm>
#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/io/text.hpp"
#include "templat/lattice/centred_weights.hpp"

namespace templat::detail {
namespace {

/// Of an amplitude over a run.
constexpr double harmless_growth = 0.01;
/// The share of a heavy field's stresses that the evolver leaves.
constexpr double poor_cancellation = 0.01;

double frequency_of(const Physics& physics, double a, double k_squared, const std::vector<double>& masses_squared) {
  const double mass_squared = std::max(physics.model->largest_mass_squared(masses_squared), 0.0);
  return std::pow(a, physics.facts.units.alpha) * std::sqrt(k_squared / (a * a) + mass_squared);
}

void warn_of_heavy_fields(const RunSettings& settings, double frequency, double a, const std::string& dt_origin) {
  const Physics& physics = settings.physics;
  const Content& content = physics.facts.content;
  if (!physics.waves || content.complex_scalars + content.doublets == 0 || content.has_defects()) return;
  const double massless_squared = std::pow(a, 2 * physics.facts.units.alpha - 2) * largest_k_squared(physics);
  const double phase = settings.dt * std::sqrt(std::max(frequency * frequency - massless_squared, 0.0));
  if (std::pow(phase, settings.scheme.order) > poor_cancellation)
    warn(concat(dt_origin, ": the largest mass times dt is ", format_number(phase, 2), ". The stresses of heavy gauge ",
                "fields then cancel poorly, and the waves from before a resonance may be far too strong. Lower dt."));
}

}  // namespace

double largest_k_squared(const Physics& physics) {
  return centred_weights(physics.radius).largest_eigenvalue() * physics.geometry.dimensions /
         std::pow(physics.geometry.dx, 2);
}

double fastest_frequency(const Physics& physics, double a, const std::vector<double>& masses_squared) {
  return frequency_of(physics, a, largest_k_squared(physics), masses_squared);
}

double fastest_frequency_at_start(const RunSettings& settings) {
  const Physics& physics = settings.physics;
  const double a = settings.a0;
  std::vector<double> masses_squared = physics.initial_masses_squared();
  for (std::size_t f = 0; f < physics.facts.xis.size(); ++f)
    masses_squared[f] += physics.facts.xis[f] * physics.expansion.ricci(physics.homogeneous_sums(a), a);
  if (physics.has_fluctuations() || !physics.extras.starts.empty() || physics.extras.noise_temperature)
    return fastest_frequency(physics, a, masses_squared);
  const Content& content = physics.facts.content;
  const std::vector<double> slopes = physics.initial_potential().gradient;
  std::vector<double> of_moving(content.variables());
  for (int f = 0; f < content.variables(); ++f) {
    const bool pushed = slopes[f] != 0 && (f < content.singlets || physics.initial_phi(f) != 0);
    if (pushed || physics.facts.momenta[f] != 0) of_moving[f] = masses_squared[f];
  }
  return frequency_of(physics, a, 0, of_moving);
}

void require_stable(const RunSettings& settings, double frequency, double t, double a, const std::string& dt_origin) {
  const double dt = settings.dt;
  if (const double limit = stable_step(settings, frequency); dt >= limit)
    throw InputError(dt_origin, ": dt = ", dt, " is unstable: with dx = ", settings.physics.geometry.dx,
                     " and the masses at the start, ", settings.scheme.name, " needs dt < ", limit,
                     ". Lower dt, or use a coarser lattice.");
  const Physics& physics = settings.physics;
  if (physics.waves && physics.waves->whole_steps && physics.has_fluctuations())
    if (const double limit = 2 / (std::pow(a, physics.facts.units.alpha - 1) * std::sqrt(largest_k_squared(physics)));
        dt >= limit)
      throw InputError(dt_origin, ": dt = ", dt, " is unstable for the gravitational waves, which need dt < ", limit,
                       ". Lower dt, or set doLFforGWs = false.");
  warn_of_heavy_fields(settings, frequency, a, dt_origin);
  if (std::isfinite(settings.scheme.stability_bound)) return;
  const double growth = std::expm1((settings.t_max - t) / dt * std::log1p(std::pow(frequency * dt, 4) / 4) / 2);
  if (growth > harmless_growth)
    warn(concat(dt_origin, ": ", settings.scheme.name,
                " amplifies every oscillation. At its present frequency, the fastest grows ", "by a factor ",
                1 + growth, " by tMax; the exponent goes as dt^3 k^4. Lower dt, or use RK3_4 or RK4_5."));
}

}  // namespace templat::detail
