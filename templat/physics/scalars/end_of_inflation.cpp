#include "templat/physics/scalars/end_of_inflation.hpp"

#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"

namespace templat::detail {
namespace {

/// The homogeneous equations in cosmic time. The state is the fields, then their velocities.
struct Inflation {
  const ScalarPhysics& physics;
  std::size_t fields;

  [[nodiscard]] double kinetic(const std::vector<double>& state) const {
    double sum = 0;
    for (std::size_t f = 0; f < fields; ++f) sum += state[fields + f] * state[fields + f] / 2;
    return sum;
  }
  [[nodiscard]] HomogeneousPotential potential(const std::vector<double>& state) const {
    return physics.model->at({state.data(), state.data() + fields});
  }
  [[nodiscard]] double hubble(const std::vector<double>& state) const {
    return std::abs(physics.universe.units.f_star) / planck_mass *
           std::sqrt((kinetic(state) + potential(state).value) / 3);
  }
  [[nodiscard]] bool accelerates(const std::vector<double>& state) const {
    return 2 * kinetic(state) < potential(state).value;
  }

  [[nodiscard]] std::vector<double> after(std::vector<double> state, double dt) const {
    std::vector<double> change(state.size());
    for (const RungeKuttaStage& stage : scheme_named("RK4_5").stages) {
      const std::vector<double> slopes = potential(state).gradient;
      const double friction = 3 * hubble(state);
      for (std::size_t f = 0; f < fields; ++f) {
        change[f] = stage.keep * change[f] + dt * state[fields + f];
        change[fields + f] = stage.keep * change[fields + f] - dt * (friction * state[fields + f] + slopes[f]);
      }
      for (std::size_t i = 0; i < state.size(); ++i) state[i] += stage.advance * change[i];
    }
    return state;
  }
};

}  // namespace

void read_end_of_inflation(Input& input, ScalarPhysics& physics) {
  constexpr const char* key = "startAtEndOfInflation";
  constexpr int most_steps_taken = 2'000'000;
  const ProgramUnits& units = physics.universe.units;
  if (!input.boolean(key) || !input.all_good()) return;
  if (physics.content.singlets == 0 || physics.content.charged() > 0 || physics.content.has_metric > 0 ||
      physics.universe.character.depends_on_time || !physics.xis.empty())
    return input.reject(
        key,
        "needs minimally coupled real scalars with a potential that does not depend on time. Give the values instead.");
  const Inflation inflation{physics, physics.amplitudes.size()};
  std::vector<double> state = physics.initial_variables();
  for (std::size_t f = 0; f < inflation.fields; ++f) state.push_back(physics.initial_pi(static_cast<int>(f), 1));
  if (!inflation.accelerates(state))
    return input.reject(key, "needs initial values that inflate. Start higher up the potential.");

  // The step is halved down to the moment at which the acceleration ends.
  double e_folds = 0;
  double share = 0.01;
  for (int step = 0; share > 1e-13; ++step) {
    if (step == most_steps_taken) return input.reject(key, "finds no end of inflation. Start nearer to it.");
    const std::vector<double> masses = inflation.potential(state).curvature;
    const double rate = inflation.hubble(state);
    const double dt =
        share / std::max(rate, std::sqrt(std::max(physics.model->largest_mass_squared(masses), 0.0)) / 10);
    const std::vector<double> next = inflation.after(state, dt);
    if (inflation.accelerates(next)) {
      state = next;
      e_folds += rate * dt;
    } else {
      share /= 2;
    }
  }
  for (std::size_t f = 0; f < inflation.fields; ++f) {
    physics.amplitudes[f] = state[f] * units.f_star;
    physics.momenta[f] = state[inflation.fields + f] * units.f_star * units.omega_star;
  }
  say(concat("# Inflation ends after ", std::round(10 * e_folds) / 10, " e-folds, with ", physics.names[0], " = ",
             physics.amplitudes[0], " GeV."));
}

}  // namespace templat::detail
