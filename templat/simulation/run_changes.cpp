// How a Run is changed between two steps: its fields by a program or by a sector's event, and its keys.

#include <cmath>

#include "templat/io/text.hpp"
#include "templat/simulation/input/changed_keys.hpp"
#include "templat/simulation/output/unfinished_step.hpp"
#include "templat/simulation/run_loop.hpp"

namespace templat::detail {
namespace {

/// The mean matter, and the a' that the Friedmann equation gives for it.
struct Balance {
  Balance(Matter& matter, double a)
      : mean(matter.mean_matter({a})), a_dot(matter.universe.expansion.constrained_a_dot(mean, a)) {}

  MeanMatter mean;
  double a_dot;
};

/// Moves a' so that the Friedmann equation holds as well as before, and returns the energy density that was added.
/// Throws an InputError, and changes nothing, if that cannot be done.
double follow_energy(Evolver& evolver, Matter& matter, const Balance& before, const char* what) {
  matter.require_positive_functions(evolver.state().a, concat("this ", what, " is not made."));
  const Balance after(matter, evolver.state().a);
  if (!std::isfinite(after.mean.density))
    throw InputError("with this ", what, " the energy is not finite, so it is not made. Check its values.");
  const double change = std::pow(after.a_dot, 2) - std::pow(before.a_dot, 2);
  if (!matter.universe.expansion.is_prescribed() && !(std::pow(evolver.state().a_dot, 2) + change >= 0))
    throw InputError("with this ", what, " the energy density is ", after.mean.density,
                     ", and the Friedmann equation has no solution, so it is not made. Keep the energy positive.");
  evolver.add_to_a_dot_squared(change);
  return after.mean.density - before.mean.density;
}

}  // namespace

void Run::level() {
  const Scope scope(*this);
  readable_moment();
  lag_before_level_ = evolver_->state().lag;
  evolver_->level();
}

void Run::leave_level() {
  const Scope scope(*this);
  evolver_->fall_behind(std::exchange(lag_before_level_, 0));
  needs_opening_ = evolver_->state().lag != 0;
}

void Run::edit(const std::string& name, const std::function<void()>& change) {
  const Scope scope(*this);
  const Balance before(matter(), evolver_->state().a);
  change();
  state_.first_energy += follow_energy(*evolver_, matter(), before, "edit");
  watches_->constraints.blame_edit();
  if (outputs_ && !std::exchange(was_edited_, true))
    warn(concat("at t = ", clock().time(), " the program edited ", name,
                ", so the parameters alone do not give these results."));
  next_look_ = 0;
}

void Run::apply_events() {
  if (!matter().has_event(clock().time())) return;
  level();
  if (const std::optional<double> added = matter().apply_events(evolver_->instant())) {
    const double a_dot = Balance(matter(), evolver_->state().a).a_dot;
    if (!std::isfinite(*added) || (!matter().universe.expansion.is_prescribed() && !std::isfinite(a_dot)))
      throw RunError("at t = ", clock().time(), " a sector's event has changed the energy density by ", *added,
                     ", with which the run cannot go on. Keep the energy finite and positive.");
    evolver_->add_to_a_dot_squared(std::pow(a_dot, 2) - std::pow(evolver_->state().a_dot, 2));
    state_.first_energy += *added;
  }
  leave_level();
}

void Run::change_keys(const std::vector<std::string>& arguments) {
  const Scope scope(*this);
  if (!needs_opening_ || phase_ == Phase::failed) readable_moment();
  if (!outputs_ && is_asked_to_write())
    throw InputError("the files of this run were finished before it was resumed. Give resume a later tMax.");
  ChangedSettings changed = settings_with(arguments, request_, settings(), evolver_->state(), options_.ranks);
  if (changed.changes.empty()) return;
  std::erase_if(changed.changes, [](const Change& change) { return change.key == "tMax"; });
  wait_for_files();

  if (changed.changes.empty()) {
    adopt(std::move(changed.settings), false);
  } else {
    level();
    try {
      adopt(std::move(changed.settings), true);
    } catch (const InputError&) {
      leave_level();
      throw;
    }
    leave_level();
  }
  if (!is_ended_by_condition()) last_step_ = step_of_t_max();
  if (phase_ == Phase::finished && clock().step < last_step_) phase_ = Phase::stopped;
  if (outputs_) record_changes(changed.changes);
}

/// The new sectors take over the arrays, and any step that is under way, as they would from a checkpoint. So with the
/// same equations no bit changes. An InputError leaves the run with its old sectors.
void Run::adopt(RunSettings changed, bool has_new_equations) {
  const double a = evolver_->state().a;
  const std::optional<Balance> before = has_new_equations ? std::optional(Balance(matter(), a)) : std::nullopt;
  const RunState state = state_to_save();
  Matter& next = *changed.matter;
  next.take_over(matter());
  std::unique_ptr<Evolver> evolver = make_evolver(next, evolver_state_in(state.unfinished_step, state.evolver));
  if (!state.unfinished_step.empty()) take_up_step(state.unfinished_step, state.evolver, *evolver, next);
  if (before) {
    const double added = follow_energy(*evolver, next, *before, "change");
    const bool inhomogeneous = next.engine().sums({a}).has_gradients() || next.universe.character.is_stirred;
    require_stable(next.universe, frequencies_on_lattice(next, a, inhomogeneous), "with this change");
    state_.first_energy += added;
  }

  evolver_ = std::move(evolver);
  watches_ = std::make_unique<Watches>(next, false);
  plan_.settings = std::move(changed);
  next_look_ = 0;
}

void Run::record_changes(const std::vector<Change>& changes) {
  if (!changes.empty() && !std::exchange(was_changed_, true))
    warn(concat("at t = ", clock().time(), " the program changed a parameter: ", changes[0].describe(settings()),
                ". So the parameters alone do not give these results; the .infos file lists each change."));
  const char* const status = phase_ == Phase::finished ? "finished" : phase_ == Phase::stopped ? "stopped" : "running";
  guard([&] { outputs_->describe_change(clock().time(), status); });
}

}  // namespace templat::detail
