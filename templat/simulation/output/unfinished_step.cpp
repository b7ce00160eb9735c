#include "templat/simulation/output/unfinished_step.hpp"

namespace templat::detail {
namespace {

/// Positions in the list. The sums come last.
enum StepNumber {
  own_a_dot,
  own_lag,
  a_dot_behind,
  paused_a,
  paused_lead,
  waiting_a,
  waiting_first,
  waiting_second,
  waiting_past_level,
  first_sum
};

}  // namespace

std::vector<double> unfinished_step_of(const Evolver& evolver, Matter& matter) {
  const std::optional<OpenStep> open = evolver.open_step();
  if (!open) return {};
  const Moment& paused = matter.engine().paused();
  const Kick waiting = matter.follower() == nullptr ? Kick() : matter.follower()->waiting_kick();
  std::vector<double> step{evolver.state().a_dot, evolver.state().lag, open->a_dot_behind, paused.a,
                           paused.momentum_lead,  waiting.a,           waiting.first,      waiting.second,
                           waiting.past_level};
  step.insert(step.end(), open->sums.values.begin(), open->sums.values.end());
  return step;
}

EvolverState evolver_state_in(const std::vector<double>& step, EvolverState saved) {
  if (step.empty()) return saved;
  saved.a_dot = step.at(own_a_dot);
  saved.lag = step.at(own_lag);
  return saved;
}

double follower_lag_in(const std::vector<double>& step) { return step.at(waiting_first) - step.at(waiting_past_level); }

void take_up_step(const std::vector<double>& step, const EvolverState& saved, Evolver& evolver, Matter& matter) {
  OpenStep open{step.at(a_dot_behind), Sums(matter.state.sums)};
  for (std::size_t i = 0; i < open.sums.values.size(); ++i) open.sums.values[i] = step.at(first_sum + i);
  evolver.reopen(evolver_state_in(step, saved), open);
  matter.engine().take_up({step[paused_a], step[paused_lead]}, evolver.moment());
  if (Follower* const follower = matter.follower())
    follower->waiting_kick() = {step[waiting_a], step[waiting_first], step[waiting_second], step[waiting_past_level]};
}

}  // namespace templat::detail
