// An expansion that the user gives, and homogeneous values from the end of inflation.

#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/cosmology/spline.hpp"
#include "templat/simulation/settings.hpp"

namespace templat::detail {
namespace {

using ScaleAndRate = std::array<double, 2>;

void read_stages(Parameters& parameters, Expansion& expansion) {
  const std::vector<double> values =
      parameters.reals("expansionStages", parameters.words("expansionStages").size() | 1);
  std::vector<Expansion> stages;
  std::vector<double> scales{1};
  Expansion stage = expansion;
  stage.initial_rate = parameters.real("H0") / expansion.units.omega_star;
  for (std::size_t i = 0; i < values.size(); i += 2) {
    if (i > 0) {
      const double t = values[i - 1];
      if (t <= stage.start)
        parameters.reject("expansionStages",
                          "must be w, then pairs of a time and a w, with times that increase from t0.");
      scales.push_back(scales.back() * stage.prescribed_a(t));
      stage.initial_rate = stage.prescribed_a_dot(t) / stage.prescribed_a(t);
      stage.start = t;
      expansion.kinks.push_back(t);
    }
    stage.equation_of_state = values[i];
    stages.push_back(stage);
  }
  expansion.given = [stages, scales](double t) {
    std::size_t i = stages.size() - 1;
    while (i > 0 && t < stages[i].start) --i;
    return ScaleAndRate{scales[i] * stages[i].prescribed_a(t), scales[i] * stages[i].prescribed_a_dot(t)};
  };
}

/// The homogeneous equations in cosmic time. The state is the fields, then their velocities.
struct Inflation {
  const Physics& physics;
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
    return std::abs(physics.facts.units.f_star) / planck_mass *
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

bool read_given_expansion(Parameters& parameters, RunSettings& settings, const Communicator& ranks) {
  Expansion& expansion = settings.physics.expansion;
  std::string key;
  for (const char* each : {"scaleFactor", "scaleFactorTable", "expansionStages"})
    if (parameters.given(each) && !std::exchange(key, each).empty())
      parameters.reject(key, "is a second way to give the expansion. Keep one.");
  if (key.empty()) return false;
  if (expansion.kind == Expansion::Kind::none)
    parameters.reject(key, "contradicts expansion = false. Remove one of them.");
  if (!settings.physics.facts.xis.empty() || settings.physics.facts.content.has_defects())
    parameters.reject(key,
                      "cannot be combined with a non-minimal coupling or the models of defects, which need a power "
                      "law. Use fixedBackground.");
  expansion.kind = Expansion::Kind::fixed;
  if (key == "expansionStages") {
    read_stages(parameters, expansion);
  } else if (key == "scaleFactorTable") {
    settings.scale_factor_rows =
        read_sorted_table(parameters, key, {{"t", "time", "eta", "tau"}, {"a", "scale_factor", "scalefactor"}}, ranks);
    // Only the rows that the run passes through belong to it, so the table may grow.
    parameters.record_content(key, digest_of_span(settings.scale_factor_rows, settings.t0, settings.t_max));
    const std::vector<Knot> knots = spline_through(settings.scale_factor_rows);
    if (knots.front().x > settings.t0 || knots.back().x < settings.t_max)
      parameters.reject(key, "does not reach from t0 to tMax. Extend it.");
    expansion.given = [knots](double t) {
      return ScaleAndRate{spline_at(knots.data(), std::ssize(knots) - 1, t),
                          spline_at<1>(knots.data(), std::ssize(knots) - 1, t)};
    };
  } else {
    const Extras known{settings.physics.extras.constants};
    expansion.given = [known, formula = read_formula(parameters, key, settings.physics.extras, {"t"}),
                       h = settings.dt / 8](double t) {
      const auto at = [&](double steps) { return known.value_of(formula, {{"t", t + steps * h}}); };
      return ScaleAndRate{at(0), (8 * (at(1) - at(-1)) - (at(2) - at(-2))) / (12 * h)};
    };
  }
  const auto [a, a_dot] = expansion.given(settings.t0);
  if (!(a > 0 && std::isfinite(a + a_dot)))
    parameters.reject(key, "gives no positive, smooth a at t0. Change it, or t0.");
  settings.a0 = a;
  expansion.initial_rate = a_dot / a;
  return true;
}

void read_end_of_inflation(Parameters& parameters, Physics& physics) {
  constexpr const char* key = "startAtEndOfInflation";
  constexpr int most_steps_taken = 2'000'000;
  ModelFacts& facts = physics.facts;
  if (!parameters.boolean(key, false) || !parameters.all_good()) return;
  if (facts.content.charged() > 0 || facts.content.has_metric > 0 || facts.uses_time || !facts.xis.empty())
    return parameters.reject(
        key,
        "needs minimally coupled real scalars with a potential that does not depend on time. Give the values instead.");
  const Inflation inflation{physics, facts.amplitudes.size()};
  std::vector<double> state = physics.initial_variables();
  for (std::size_t f = 0; f < inflation.fields; ++f) state.push_back(physics.initial_pi(static_cast<int>(f), 1));
  if (!inflation.accelerates(state))
    return parameters.reject(key, "needs initial values that inflate. Start higher up the potential.");

  // The step is halved down to the moment at which the acceleration ends.
  double e_folds = 0;
  double share = 0.01;
  for (int step = 0; share > 1e-13; ++step) {
    if (step == most_steps_taken) return parameters.reject(key, "finds no end of inflation. Start nearer to it.");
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
    facts.amplitudes[f] = state[f] * facts.units.f_star;
    facts.momenta[f] = state[inflation.fields + f] * facts.units.f_star * facts.units.omega_star;
  }
  say(concat("# Inflation ends after ", std::round(10 * e_folds) / 10, " e-folds, with ", facts.names[0], " = ",
             facts.amplitudes[0], " GeV."));
}

}  // namespace templat::detail
