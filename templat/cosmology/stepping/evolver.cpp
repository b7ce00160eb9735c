#include "templat/cosmology/stepping/evolver.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "templat/lattice/halo.hpp"

namespace templat::detail {

using Family = Scheme::Family;

Evolver::Evolver(Dynamics& matter, Expansion expansion, Scheme scheme, const EvolverState& state, Follower* follower,
                 BetweenSteps* between)
    : matter_(matter),
      between_(between),
      expansion_(std::move(expansion)),
      scheme_(std::move(scheme)),
      state_(state),
      weights_(weights_of(state.clock.step)),
      now_(state.clock.time()) {
  if (between != nullptr && scheme_.family == Family::leapfrog) scheme_ = scheme_named("VV2");
  matter_.set_time(instant());
  if (expansion_.driven && state_.clock.step == 0) settle_rate();
  // A step of one kick and one drift is the same either way.
  const bool one_stage =
      scheme_.family == Family::leapfrog || (scheme_.family == Family::velocity_verlet && scheme_.order == 2);
  if (follower != nullptr) (follower->takes_whole_steps() && !one_stage ? in_whole_steps_ : in_stages_) = follower;
  joins_between_ = between != nullptr && scheme_.family == Family::velocity_verlet && in_whole_steps_ == nullptr &&
                   between->joins_sweeps();
  if (state_.lag == 0 ||
      (scheme_.family == Family::leapfrog && state_.lag == weights_of(clock().step - 1).back() * clock().dt / 2))
    return;
  sweep({}, {.first = state_.lag});
  if (in_whole_steps_ != nullptr) in_whole_steps_->kick({state_.a, state_.lag});
  state_.a_dot += std::exchange(state_.lag, 0) * acceleration(sums_);
}

bool Evolver::takes_sums() {
  if (!may_skip_sums_ || trail_.is_growing || unchecked_steps_ > most_unchecked_steps) {
    unchecked_steps_ = 0;
    return true;
  }
  if (!trail_.unseen_since) trail_.unseen_since = clock().time();
  return false;
}

void Evolver::sweep(const Drifts& drifts, Kick kick, const Dynamics::TakeSums& then) {
  if (begin_sweep(drifts, kick, then)) matter_.settle();
}

void Evolver::closing_sweep(const Drifts& drifts, const Kick& kick, const Dynamics::TakeSums& then) {
  if (begin_sweep(drifts, kick, then) && (between_ == nullptr || joins_between_)) matter_.settle();
}

bool Evolver::begin_sweep(const Drifts& drifts, Kick kick, const Dynamics::TakeSums& then) {
  kick.a = state_.a;
  if (in_stages_ != nullptr) {
    kick.observed = kick.observed || matter_.needs_observing_for_stress();
    kick.leaves_stress = matter_.leaves_stress() && (kick.first != 0 || kick.second != 0);
    in_stages_->drift(drifts);
  }
  pass_on_side();
  matter_.set_time(instant());
  const bool is_seen = takes_sums();
  const std::vector<int> halves = std::exchange(joined_halves_, {});
  const auto take_losses = [this, halves, a = state_.a](Sums& sums) {
    for (const int half : halves) allow_for_loss(between_->take_loss(half, a, sums));
  };
  if (is_seen)
    matter_.begin_sweep(drifts, kick, [this, then, take_losses](const Sums& sums) {
      const Sums before = std::exchange(sums_, sums);
      require_finite(matter_.mean_matter(sums_, state_.a));
      if (then) then(sums_.midway_from(before));
      take_losses(sums_);
    });
  else if (!halves.empty() && between_->keeps_losses())  // They wait for the all-reduce of the next check.
    matter_.begin_sweep(drifts, kick, [take_losses](Sums sums) { take_losses(sums); });
  else if (!may_put_off_ || !matter_.put_off(drifts, kick))
    matter_.begin_sweep(drifts, kick, {});
  if (!halves.empty()) between_->leave_sweeps();
  if (in_stages_ != nullptr) in_stages_->kick(kick);
  return is_seen;
}

void Evolver::require_finite(const MeanMatter& mean) {
  if (!std::isfinite(mean.density + state_.a) || !(state_.a > 0))
    throw NotFinite(
        state_.a <= 0 ? "the scale factor fell to zero" : "the fields stopped being finite",
        trail_.unseen_since.value_or(clock().time()) < clock().time()
            ? concat(" in the steps from t = ", *trail_.unseen_since, " to ", clock().time_at(clock().step + 1))
            : concat(" in the step from t = ", clock().time()),
        ".");
  trail_.unseen_since.reset();
  trail_.is_growing = trail_.last_size > 0 && mean.size() > 1.05 * trail_.last_size;
  trail_.last_size = mean.size();
  trail_.last_a = state_.a;
  trail_.lowest_negative_part = std::min(trail_.lowest_negative_part, mean.negative_part);
  if (!trail_.first_size && trail_.last_size > 0) trail_.first_size = trail_.last_size;
}

Instant Evolver::instant() const {
  const double a_dot = expansion_.is_prescribed() ? expansion_.prescribed_a_dot(now_) : state_.a_dot;
  return {.t = now_, .a = state_.a, .hubble = expansion_.hubble(state_.a, a_dot)};
}

void Evolver::settle_rate() {
  constexpr int most_rounds = 200;
  for (int round = 0; round < most_rounds; ++round) {
    matter_.set_time(instant());
    const MeanMatter mean = matter_.mean_matter(matter_.sums({state_.a, 0}), state_.a);
    const double before = std::exchange(state_.a_dot, expansion_.constrained_a_dot(mean, state_.a));
    if (std::isnan(state_.a_dot)) break;
    // The bound allows for the rounding of float.
    if (!expansion_.energy_holds_hubble || std::abs(state_.a_dot - before) <= (round < 20 ? 1e-13 : 1e-6) * before)
      return;
  }
  throw RunError("the Friedmann equation has no solution at t = ", now_,
                 ". Check that the energy is positive, and that ",
                 "the terms with H are a small part of it. What was written is kept.");
}

void Evolver::act_between(int half) {
  if (!between_->is_known_ahead()) matter_.settle();
  between_->act(instant(), clock().dt / 2, 2 * (state_.earlier_steps + clock().step) + half,
                [this](double lost) { allow_for_loss(lost); });
}

void Evolver::act_in_next_sweep(int half, std::int64_t step) {
  between_->act_in_next_sweep(instant(), clock().dt / 2, 2 * (state_.earlier_steps + step) + half);
  joined_halves_.push_back(half);
}

void Evolver::allow_for_loss(double lost) {
  if (lost != 0) add_to_a_dot_squared(-expansion_.a_dot_squared_for(lost, state_.a));
}

void Evolver::add_to_a_dot_squared(double change) {
  if (!expansion_.is_prescribed())
    state_.a_dot = std::copysign(std::sqrt(state_.a_dot * state_.a_dot + change), state_.a_dot);
}

void Evolver::reopen(const EvolverState& state, const OpenStep& open_step) {
  state_ = state;
  a_dot_behind_ = open_step.a_dot_behind;
  sums_ = open_step.sums;
  open_ = true;
}

void Evolver::level() {
  const double lead = moment().momentum_lead;
  if (lead != 0) {
    sweep({}, {.first = -lead});
    state_.a_dot = a_dot(sums_);
  }
  if (in_whole_steps_ != nullptr) in_whole_steps_->kick({state_.a, open_ ? -clock().dt / 2 : state_.lag});
  for (Follower* follower : {in_stages_, in_whole_steps_})
    if (follower != nullptr) follower->drift({});
  state_.lag = 0;
  open_ = false;
}

void Evolver::fall_behind(double lag) {
  if (lag == 0 || scheme_.family != Family::leapfrog) return;
  sweep({}, {});
  state_.a_dot -= lag * acceleration(sums_);
  sweep({}, {.first = -lag});
  if (in_stages_ != nullptr) in_stages_->drift({});
  state_.lag = lag;
}

void Evolver::open() {
  if (between_ == nullptr) begin_step();
}

void Evolver::begin_step() {
  if (std::exchange(open_, true)) return;
  const double dt = clock().dt;
  sweep({}, {.second = scheme_.family == Family::velocity_verlet ? weights_[0] * dt / 2 : 0});
  if (in_whole_steps_ != nullptr) in_whole_steps_->kick({state_.a, 0, dt / 2});
  if (scheme_.family != Family::leapfrog) return;
  if (state_.lag == 0) state_.a_dot -= dt / 2 * acceleration(sums_);
  leapfrog_kick({}, weights_[0] * dt, true);
  if (state_.lag == 0) state_.lag = dt / 2;
}

void Evolver::step(Then then) {
  const DuringStep during_step;
  ++unchecked_steps_;
  may_skip_sums_ = then == Then::go_on && expansion_.is_prescribed() &&
                   (between_ == nullptr || (between_->is_known_ahead() && !sums_.values.empty()));
  if (between_ == nullptr)
    conservative_step(then);
  else
    joins_between_ ? step_within_sweeps(then) : step_between_passes(then);
  may_skip_sums_ = false;
}

void Evolver::step_between_passes(Then then) {
  // The losses, and the sums of the closing sweep, share the all-reduce of the sweep that opens the next step.
  act_between(1);
  if (expansion_.driven) matter_.settle();
  conservative_step(Then::save);
  act_between(0);
  if (then != Then::go_on) matter_.settle();
}

void Evolver::step_within_sweeps(Then then) {
  if (!open_) {
    act_in_next_sweep(1, clock().step);
    begin_step();
  }
  conservative_step(then == Then::go_on ? Then::go_on : Then::save);
}

void Evolver::conservative_step(Then then) {
  begin_step();
  const double a_before = state_.a;
  if (in_whole_steps_ != nullptr) {
    // The first stage sees the matter as it is now. With the stress that it leaves, the kick can wait for the drift.
    if (scheme_.family == Family::runge_kutta && matter_.leaves_stress() && expansion_.kinks.empty()) {
      in_whole_steps_->waiting_kick().leaves_stress = true;
      stress_at_ = in_whole_steps_->waiting_kick().a;
    } else {
      in_whole_steps_->drift({});
    }
    if (then == Then::go_on) then = Then::measure;  // It reads the matter after every step.
  }
  may_put_off_ = then == Then::go_on && may_skip_sums_ && in_stages_ == nullptr && between_ == nullptr;
  if (scheme_.family == Family::leapfrog)
    leapfrog_step(then);
  else if (scheme_.family == Family::velocity_verlet)
    velocity_verlet_step(then);
  else if (scheme_.family == Family::position_verlet)
    position_verlet_step(then);
  else if (expansion_.is_solved_first)
    solved_step(then);
  else
    for (std::size_t piece = 0; piece < weights_.size(); ++piece) runge_kutta_step(piece, then);
  may_put_off_ = false;
  // Its sums keep a state that is not finite from being saved.
  if (scheme_.family == Family::runge_kutta && then == Then::save) closing_sweep({}, {});
  open_ = then != Then::save;
  if (in_whole_steps_ != nullptr) {
    const double dt = clock().dt;
    const double halfway =
        expansion_.is_prescribed() ? expansion_.prescribed_a(clock().time() + dt / 2) : (a_before + state_.a) / 2;
    in_whole_steps_->drift({Drift{dt, halfway}});
    in_whole_steps_->kick({state_.a, dt / 2, open_ ? dt / 2 : 0});
  }
  weights_ = weights_of(++state_.clock.step);
}

std::vector<double> Evolver::weights_of(std::int64_t step) const {
  std::vector<double> weights;
  double done = 0;
  const auto add_until = [&](double share) {
    for (const double weight : scheme_.weights) weights.push_back(weight * (share - done));
    done = share;
  };
  for (const double kink : expansion_.kinks)
    if (const double share = (kink - clock().time_at(step)) / clock().dt; share > done + 1e-9 && share < 1 - 1e-9)
      add_until(share);
  add_until(1);
  return weights;
}

void Evolver::begin_stage(std::size_t stage) {
  if (expansion_.kinks.empty()) return;
  const std::size_t first = stage - stage % scheme_.weights.size();
  const double start = first == 0 ? clock().time() : stage_end(first - 1);
  side_a_ = expansion_.prescribed_a((start + stage_end(first + scheme_.weights.size() - 1)) / 2);
}

void Evolver::pass_on_side() {
  if (side_a_ != 0) matter_.continue_from(std::exchange(side_a_, 0));
}

double Evolver::duration_after(std::size_t stage) const {
  return clock().dt * (stage + 1 < weights_.size() ? weights_[stage + 1] : weights_of(clock().step + 1)[0]);
}

double Evolver::stage_end(std::size_t stage) const {
  if (stage + 1 == weights_.size()) return clock().time_at(clock().step + 1);
  return clock().time() + clock().dt * std::accumulate(weights_.data(), &weights_[stage + 1], 0.0);
}

Drift Evolver::advance_a(double duration, double end) {
  now_ = end;
  if (expansion_.is_prescribed()) {
    state_.a = expansion_.prescribed_a(end);
    state_.a_dot = expansion_.prescribed_a_dot(end);
    return {duration, expansion_.prescribed_a(end - duration / 2)};
  }
  const double before = state_.a;
  state_.a += duration * state_.a_dot;
  return {duration, (before + state_.a) / 2};
}

void Evolver::leapfrog_kick(const Drift& drift, double next_stage, bool observed) {
  a_dot_behind_ = state_.a_dot;
  const Kick kick{.first = state_.lag + next_stage / 2, .past_level = next_stage / 2, .observed = observed};
  sweep({drift}, kick, [this](const Sums& sums) { state_.a_dot += clock().dt * acceleration(sums); });
}

void Evolver::leapfrog_step(Then then) {
  for (std::size_t stage = 0; stage < weights_.size(); ++stage) {
    begin_stage(stage);
    const bool last = stage + 1 == weights_.size();
    const Drift drift = advance_a(weights_[stage] * clock().dt, stage_end(stage));
    state_.lag = drift.duration / 2;
    if (last && then == Then::save)
      sweep({drift}, {});  // Its sums keep a state that is not finite from being saved.
    else
      leapfrog_kick(drift, duration_after(stage), last && then == Then::measure);
  }
}

void Evolver::velocity_verlet_step(Then then) {
  for (std::size_t stage = 0; stage < weights_.size(); ++stage) {
    begin_stage(stage);
    const double h = weights_[stage] * clock().dt;
    const bool last = stage + 1 == weights_.size();
    const double next_h = last && then == Then::save ? 0 : duration_after(stage);
    state_.a_dot += h / 2 * acceleration(sums_);
    const Drift drift = advance_a(h, stage_end(stage));
    if (joins_between_ && last) act_in_next_sweep(0, clock().step + 1);
    if (joins_between_ && last && then == Then::go_on) act_in_next_sweep(1, clock().step + 1);
    const Kick kick{.first = h / 2, .second = next_h / 2, .observed = last && then != Then::go_on};
    const auto kick_a_dot = [this, h](const Sums& /*midway*/) { state_.a_dot += h / 2 * acceleration(sums_); };
    last ? closing_sweep({drift}, kick, kick_a_dot) : sweep({drift}, kick, kick_a_dot);
  }
}

void Evolver::runge_kutta_step(std::size_t piece, Then then) {
  begin_stage(piece);
  pass_on_side();
  const double dt = weights_[piece] * clock().dt;
  const double end = stage_end(piece);
  const double start = end - dt;
  double& a = state_.a;
  ExpansionStages background(expansion_, a, state_.a_dot);
  for (const RungeKuttaStage& weights : scheme_.stages) {
    if (expansion_.is_prescribed()) a = expansion_.prescribed_a(start + weights.time * dt);
    now_ = start + weights.time * dt;
    state_.a_dot = background.a_dot(a);
    if (expansion_.driven && expansion_.energy_holds_hubble) settle_rate();
    matter_.set_time(instant());
    const bool sums_first = background.needs_matter_first();
    const bool is_seen = takes_sums();
    if (sums_first) sums_ = matter_.sums({a, 0});
    const MeanMatter before = sums_first ? matter_.mean_matter(sums_, a) : MeanMatter();
    const auto position = static_cast<int>(&weights - scheme_.stages.data());
    const Stage stage{.a = a,
                      .keep = weights.keep,
                      .dt = dt,
                      .advance = weights.advance,
                      .last = &weights == &scheme_.stages.back(),
                      .step_time = clock().time(),
                      .ricci = expansion_.ricci(before, a),
                      .planck_factor = expansion_.planck_factor(before),
                      .needs_sums = is_seen && !sums_first,
                      .stress_at = std::exchange(stress_at_, std::nullopt),
                      .hubble = 0,
                      .earlier_advance = position == 0 ? 0 : scheme_.stages[position - 1].advance,
                      .position = position};
    if (stage.planck_factor <= 0)
      throw RunError("the effective Planck mass fell to zero in the step from t = ", clock().time(),
                     ". Lower xis, the coupling to the curvature. What was written is kept.");
    if (in_stages_ != nullptr) in_stages_->stage(stage);
    if (Sums taken = matter_.stage(stage); stage.needs_sums) sums_ = std::move(taken);
    const MeanMatter mean = is_seen ? matter_.mean_matter(sums_, a) : MeanMatter();
    a = background.take(a, mean, stage.ricci, weights.keep, dt, weights.advance);
    if (is_seen) require_finite(mean);
  }
  state_.a_dot = background.a_dot(a);
  now_ = end;
  if (expansion_.is_prescribed()) advance_a(dt, end);
  // Otherwise the next stage finds the rate from its own sums.
  if (expansion_.driven && (then != Then::go_on || expansion_.energy_holds_hubble || matter_.reads_hubble()))
    settle_rate();
  matter_.set_time(instant());
}

void Evolver::position_verlet_step(Then then) {
  for (std::size_t stage = 0; stage < weights_.size(); ++stage) {
    begin_stage(stage);
    const double h = weights_[stage] * clock().dt;
    const Drift opening{h / 2, state_.a};
    advance_a(h / 2, stage_end(stage) - h / 2);
    // The mean of the sums before and after the kick needs those of the kick before. Otherwise they are taken halfway.
    if (matter_.drift_changes_sums())
      sweep({pending_, opening}, {.first = h / 2, .second = h / 2, .observed = false},
            [this, h](const Sums& /*midway*/) { state_.a_dot += h * acceleration(sums_); });
    else
      sweep({pending_, opening}, {.first = h, .past_level = h / 2, .observed = false},
            [this, h](const Sums& sums) { state_.a_dot += h * acceleration(sums); });
    advance_a(h / 2, stage_end(stage));
    pending_ = {h / 2, state_.a};
  }
  if (then == Then::save) closing_sweep({std::exchange(pending_, {})}, {});
  if (then != Then::measure) return;
  if (in_stages_ != nullptr) in_stages_->drift({pending_});
  matter_.drift(std::exchange(pending_, {}));
  matter_.set_time(instant());
}

Moment Evolver::moment() const {
  if (!open_) return {state_.a, -state_.lag, clock().time()};
  const bool leads = scheme_.family == Family::leapfrog || scheme_.family == Family::velocity_verlet;
  return {state_.a, leads ? weights_[0] * clock().dt / 2 : 0, clock().time()};
}

double Evolver::a_dot(const Sums& measured) const {
  if (expansion_.is_prescribed()) return expansion_.prescribed_a_dot(clock().time());
  return (open_ && state_.lag != 0 ? a_dot_behind_ : state_.a_dot) + state_.lag * acceleration(measured);
}

}  // namespace templat::detail
