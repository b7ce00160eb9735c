#include "templat/cosmology/evolver.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "templat/core/errors.hpp"

namespace templat::detail {

using Family = Scheme::Family;

Evolver::Evolver(Dynamics& matter, const Expansion& expansion, Scheme scheme, const EvolverState& state,
                 Follower* follower)
    : matter_(matter), expansion_(expansion), scheme_(std::move(scheme)), state_(state) {
  // A step of one kick and one drift is the same either way.
  const bool one_stage = scheme_.weights.size() == 1 && scheme_.family != Family::position_verlet;
  if (follower != nullptr) (follower->takes_whole_steps() && !one_stage ? in_whole_steps_ : in_stages_) = follower;
  if (state_.lag == 0 || (scheme_.family == Family::leapfrog && state_.lag == clock().dt / 2)) return;
  sweep({}, {.first = state_.lag});
  if (in_whole_steps_ != nullptr) in_whole_steps_->kick({state_.a, state_.lag});
  state_.a_dot += std::exchange(state_.lag, 0) * acceleration(sums_);
}

EnergySums Evolver::sweep(const Drifts& drifts, Kick kick) {
  kick.a = state_.a;
  kick.observed = kick.observed || in_stages_ != nullptr;
  if (in_stages_ != nullptr) in_stages_->drift(drifts);
  const EnergySums before = std::exchange(sums_, matter_.sweep(drifts, kick));
  if (in_stages_ != nullptr) in_stages_->kick(kick);
  if (!std::isfinite(energy_density(sums_, 1) + state_.a) || !(state_.a > 0))
    throw RunError(state_.a <= 0 ? "the scale factor fell to zero" : "the fields stopped being finite",
                   " in the step from t = ", clock().time(),
                   ". Lower dt, and check that the potential is bounded below. What was written is kept.");
  return sums_.midway_from(before);
}

void Evolver::open() {
  if (std::exchange(open_, true)) return;
  const double dt = clock().dt;
  sweep({}, {.second = scheme_.family == Family::velocity_verlet ? scheme_.weights[0] * dt / 2 : 0});
  if (in_whole_steps_ != nullptr) in_whole_steps_->kick({state_.a, 0, dt / 2});
  if (scheme_.family != Family::leapfrog) return;
  if (state_.lag == 0) state_.a_dot -= dt / 2 * acceleration(sums_);
  leapfrog_kick({}, state_.lag == 0 ? dt / 2 : dt, true);
  state_.lag = dt / 2;
}

void Evolver::step(Then then) {
  open();
  const double a_before = state_.a;
  if (in_whole_steps_ != nullptr) {
    in_whole_steps_->drift({});
    if (then == Then::go_on) then = Then::measure;  // It reads the matter after every step.
  }
  if (scheme_.family == Family::leapfrog)
    leapfrog_step(then);
  else if (scheme_.family == Family::velocity_verlet)
    velocity_verlet_step(then);
  else
    position_verlet_step(then);
  open_ = then != Then::save;
  if (in_whole_steps_ != nullptr) {
    const double dt = clock().dt;
    const double halfway =
        expansion_.is_prescribed() ? expansion_.prescribed_a(clock().time() + dt / 2) : (a_before + state_.a) / 2;
    in_whole_steps_->drift({Drift{dt, halfway}});
    in_whole_steps_->kick({state_.a, dt / 2, open_ ? dt / 2 : 0});
  }
  ++state_.clock.step;
}

double Evolver::stage_end(std::size_t stage) const {
  const std::vector<double>& weights = scheme_.weights;
  if (stage + 1 == weights.size()) return clock().time_at(clock().step + 1);
  return clock().time() + clock().dt * std::accumulate(weights.data(), &weights[stage + 1], 0.0);
}

Drift Evolver::advance_a(double duration, double end) {
  if (expansion_.is_prescribed()) {
    state_.a = expansion_.prescribed_a(end);
    state_.a_dot = expansion_.prescribed_a_dot(end);
    return {duration, expansion_.prescribed_a(end - duration / 2)};
  }
  const double before = state_.a;
  state_.a += duration * state_.a_dot;
  return {duration, (before + state_.a) / 2};
}

void Evolver::leapfrog_kick(const Drift& drift, double duration, bool observed) {
  a_dot_behind_ = state_.a_dot;
  state_.a_dot += clock().dt *
                  acceleration(sweep({drift}, {.first = duration, .past_level = clock().dt / 2, .observed = observed}));
}

void Evolver::leapfrog_step(Then then) {
  const Drift drift = advance_a(clock().dt, stage_end(0));
  if (then == Then::save)
    sweep({drift}, {});  // Its sums keep a state that is not finite from being saved.
  else
    leapfrog_kick(drift, clock().dt, then == Then::measure);
}

void Evolver::velocity_verlet_step(Then then) {
  const std::vector<double>& weights = scheme_.weights;
  for (std::size_t stage = 0; stage < weights.size(); ++stage) {
    const double h = weights[stage] * clock().dt;
    const bool last = stage + 1 == weights.size();
    const double next_h = last && then == Then::save ? 0 : weights[(stage + 1) % weights.size()] * clock().dt;
    state_.a_dot += h / 2 * acceleration(sums_);
    sweep({advance_a(h, stage_end(stage))},
          {.first = h / 2, .second = next_h / 2, .observed = last && then != Then::go_on});
    state_.a_dot += h / 2 * acceleration(sums_);
  }
}

void Evolver::position_verlet_step(Then then) {
  for (std::size_t stage = 0; stage < scheme_.weights.size(); ++stage) {
    const double h = scheme_.weights[stage] * clock().dt;
    const Drift opening{h / 2, state_.a};
    advance_a(h / 2, stage_end(stage) - h / 2);
    state_.a_dot += h * acceleration(sweep({pending_, opening}, {.first = h, .past_level = h / 2, .observed = false}));
    advance_a(h / 2, stage_end(stage));
    pending_ = {h / 2, state_.a};
  }
  if (then == Then::save) sweep({std::exchange(pending_, {})}, {});
  if (then != Then::measure) return;
  if (in_stages_ != nullptr) in_stages_->drift({pending_});
  matter_.drift(std::exchange(pending_, {}));
}

Moment Evolver::moment() const {
  if (!open_) return {state_.a, -state_.lag};
  return {state_.a, scheme_.family == Family::position_verlet ? 0 : scheme_.weights[0] * clock().dt / 2};
}

double Evolver::a_dot(const EnergySums& measured) const {
  if (expansion_.is_prescribed()) return expansion_.prescribed_a_dot(clock().time());
  return (open_ && state_.lag != 0 ? a_dot_behind_ : state_.a_dot) + state_.lag * acceleration(measured);
}

}  // namespace templat::detail
