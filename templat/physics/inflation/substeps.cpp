#include "templat/physics/inflation/substeps.hpp"

#include <cmath>

#include "templat/io/text.hpp"
#include "templat/physics/inflation/homogeneous.hpp"

namespace templat::detail {
namespace {

/// Of the fastest mode's power, and of a spectrum through the velocity of the fields.
constexpr double harmless_change = 0.01;
constexpr double most_followed = 200'000;

/// What the homogeneous fields show of a run.
struct Rehearsal {
  double steps = 0;
  double substeps = 0;
  double last_substeps = 1;
  double reached = 0;         ///< The time up to which it went.
  double power_exponent = 0;  ///< The logarithm of the factor by which the evolver changes the fastest mode's power.
  std::optional<double> end;  ///< When inflation ends.
  std::optional<double> unresolved;  ///< When the steps first miss the true path.
  bool is_whole = true;
};

double sum_of_masses(const Homogeneous& state) {
  double sum = 0;
  for (const double curvature : state.physics().model->at(state.phi).curvature) sum += std::abs(curvature);
  return sum;
}

Rehearsal rehearse(const ScalarPhysics& physics, double phase_per_step, bool stops_at_end) {
  const Universe& universe = physics.universe;
  const bool in_efolds = universe.expansion.counts_efolds;
  const double dt = universe.dt;
  Homogeneous stepped(physics, universe.expansion,
                      in_efolds ? Homogeneous::Clock::efolds : Homogeneous::Clock::program_time);
  Homogeneous accurate = stepped;
  Rehearsal found;
  double mass_squared = 0;
  while (stepped.now() < universe.t_max - dt / 2 && std::isfinite(stepped.hubble) && !(found.end && stops_at_end)) {
    if (found.substeps > most_followed) {
      found.is_whole = false;
      break;
    }
    mass_squared = next_mass_squared(mass_squared, sum_of_masses(stepped), dt);
    const double count =
        in_efolds ? substeps_for(universe, {0, stepped.a(), stepped.hubble}, mass_squared, dt, phase_per_step) : 1;
    const double phase = dt / count * stepped.pace() * std::sqrt(universe.largest_k_squared()) / stepped.a();
    found.power_exponent += universe.uses_runge_kutta() ? count * power_exponent(universe.scheme, phase)
                            : found.steps == 0          ? std::log1p(oscillation_error(universe.scheme, phase, 1) / 2)
                                                        : 0;
    ++found.steps;
    found.substeps += found.last_substeps = count;
    const bool accelerated = stepped.epsilon() < 1;
    // Substeps that only the short modes need would add nothing to the accuracy of these fields.
    const double for_masses = std::ceil(dt * std::sqrt(mass_squared) / (stepped.hubble * phase_per_step));
    const auto taken = static_cast<int>(std::min({count, std::max(for_masses, 16.0), most_substeps}));
    for (int i = 0; i < taken; ++i) stepped = stepped.after(dt / taken);
    if (!found.end && accelerated && stepped.epsilon() >= 1) found.end = stepped.now();
    if (in_efolds && accelerated && !found.end && !found.unresolved && accurate.advance_to(stepped.now()) &&
        std::abs(stepped.speed() - accurate.speed()) > harmless_change / 2 * accurate.speed() + 1e-12 * accurate.hubble)
      found.unresolved = stepped.now();
  }
  found.reached = stepped.now();
  return found;
}

}  // namespace

void predict_steps(const ScalarPhysics& physics, double phase_per_step, bool stops_at_end, Prediction& prediction) {
  const Universe& universe = physics.universe;
  const bool in_efolds = universe.expansion.counts_efolds;
  const Rehearsal found = rehearse(physics, phase_per_step, stops_at_end);
  if (const double change = std::expm1(found.power_exponent);
      std::abs(change) > harmless_change && universe.character.is_inhomogeneous())
    prediction.warnings.push_back(
        concat(universe.scheme.name, " will change the power of the fastest mode by about ",
               format_percent(std::abs(change)), ". Lower ", in_efolds ? "phasePerStep" : "dt",
               universe.scheme.name == "RK4_5" ? "" : ", use evolver = RK4_5", ", or do not use the highest bins."));
  if (found.end) prediction.notes.push_back(concat("inflation: it ends by t = ", rounded(*found.end, 4)));
  if (!in_efolds) return;
  if (found.unresolved)
    prediction.warnings.push_back(concat(
        "dt = ", universe.dt, " does not resolve the potential: by t = ", rounded(*found.unresolved, 3),
        " the velocity of the mean fields will be off by over ", format_percent(harmless_change / 2), ". Lower dt."));
  const double left = found.is_whole ? 0 : (universe.t_max - found.reached) / universe.dt;
  prediction.extra_steps += found.substeps + left * found.last_substeps - std::round(universe.t_max / universe.dt);
  prediction.notes.push_back(concat("substeps: ", format_exactly(found.substeps), " in ", format_exactly(found.steps),
                                    " steps", found.is_whole ? "" : concat(", up to t = ", rounded(found.reached, 4))));
  if (!found.is_whole && found.end)
    prediction.warnings.push_back(
        concat("inflation ends by t = ", rounded(*found.end, 4),
               ", and each e-fold after that takes several times the substeps of the one before. By t = ",
               rounded(found.reached, 4), " they are over ", format_exactly(most_followed), ", and tMax is ",
               universe.t_max, ". Lower tMax, or set stopAtEndOfInflation = true."));
}

}  // namespace templat::detail
