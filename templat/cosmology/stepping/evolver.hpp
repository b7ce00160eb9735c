#pragma once

#include <cstdint>

#include "templat/core/errors.hpp"
#include "templat/cosmology/background/expansion.hpp"
#include "templat/cosmology/stepping/dynamics.hpp"
#include "templat/numerics/scheme.hpp"

namespace templat::detail {

/// Time is computed from the step, never summed, so that it does not drift.
struct Clock {
  double origin = 0;
  double dt = 0;
  std::int64_t step = 0;

  [[nodiscard]] double time_at(std::int64_t at_step) const { return origin + static_cast<double>(at_step) * dt; }
  [[nodiscard]] double time() const { return time_at(step); }
};

/// With the fields, all that it takes to continue.
struct EvolverState {
  Clock clock;
  double a = 1;
  double a_dot = 0;
  /// How far the momenta and a_dot are behind the fields: half a step in leapfrog, once it has begun, else 0.
  double lag = 0;

  /// The steps on earlier clocks, which a new dt has replaced. Counting them keeps the noise from repeating.
  std::int64_t earlier_steps = 0;
};

/// What an evolver saw before its state stopped being finite, from which the cause can be told.
struct Trail {
  std::optional<double> first_size;  ///< Of the terms of the energy density.
  double last_size = 0;
  bool is_growing = false;  ///< While the size grows fast, every sweep takes its sums, so that a runaway is seen.
  double last_a = 1;
  double lowest_negative_part = 0;
  std::optional<double> unseen_since;  ///< The start of the steps after that which took no sums, if there were any.
};

/// The step from the time of the clock gave fields that are not finite, or a scale factor that is not positive.
class NotFinite : public RunError {
 public:
  using RunError::RunError;
};

/// What an open evolver knows beyond its EvolverState.
struct OpenStep {
  double a_dot_behind = 0;  ///< Leapfrog's a' half a step before the fields.
  Sums sums;                ///< Of the last sweep.
};

/// What is to be done with the state after a step.
enum class Then { go_on, measure, save };

/// Every scheme at one sweep a stage. Under leapfrog and Verlet, a step's last sweep also makes the next step's first
/// kick, so between steps the evolver is "open": its momenta lead. It is closed at the start and after Then::save. No
/// choice of `Then` changes a bit of the trajectory.
class Evolver {
 public:
  /// With a given expansion, the most steps in a row that take no sums. A failure and a signal wait for them.
  static constexpr int most_unchecked_steps = 8;

  /// If `state` has a lag that this scheme and step would not have, the momenta are first brought level.
  /// With `between`, the evolver is closed for a measurement too, and takes leapfrog as the velocity Verlet that it
  /// equals.
  Evolver(Dynamics& matter, Expansion expansion, Scheme scheme, const EvolverState& state, Follower* follower = nullptr,
          BetweenSteps* between = nullptr);

  /// Throws a NotFinite if the state stops being finite.
  void step(Then then = Then::measure);
  void open();
  /// Goes on from a state that was saved while open.
  void reopen(const EvolverState& state, const OpenStep& open_step);
  /// Closes, with the momenta and a' at the time of the fields, so that the state can be changed. Unlike Then::save,
  /// this changes the last bits of the trajectory.
  void level();
  /// Takes the momenta and a' of a leapfrog that was brought level back by `lag`. Going on from level momenta, as at
  /// the start, would put an error of second order into a' each time.
  void fall_behind(double lag);
  /// For an energy that has entered or left the universe. The evolver must be closed.
  void add_to_a_dot_squared(double change);

  [[nodiscard]] const Clock& clock() const { return state_.clock; }
  [[nodiscard]] const EvolverState& state() const { return state_; }
  /// Nothing while it is closed.
  [[nodiscard]] std::optional<OpenStep> open_step() const {
    return open_ ? std::optional(OpenStep{a_dot_behind_, sums_}) : std::nullopt;
  }
  [[nodiscard]] Instant instant() const;
  [[nodiscard]] const Trail& trail() const { return trail_; }
  /// Since the last one that took sums.
  [[nodiscard]] int unchecked_steps() const { return unchecked_steps_; }
  /// For measuring, at the start or after any step but one with Then::go_on.
  [[nodiscard]] Moment moment() const;
  /// a' at that moment, given the sums measured then.
  [[nodiscard]] double a_dot(const Sums& measured) const;

 private:
  void begin_step();
  void conservative_step(Then then);
  /// With what acts between steps, in passes of its own or within the sweeps.
  void step_between_passes(Then then);
  void step_within_sweeps(Then then);
  /// For half a step, at the time of the clock.
  void act_between(int half);
  /// The same within the sweeps of the steps on either side, with a and the time as they are for the next one.
  void act_in_next_sweep(int half, std::int64_t step);
  void allow_for_loss(double lost);
  /// Solves the Friedmann equation of a driven expansion for the present state.
  void settle_rate();
  void leapfrog_step(Then then);
  void leapfrog_kick(const Drift& drift, double next_stage, bool observed);
  void velocity_verlet_step(Then then);
  void position_verlet_step(Then then);
  void runge_kutta_step(std::size_t piece, Then then);
  /// In its place, if the expansion is solved first. The second sets the time of a stage, and solves for a' there.
  void solved_step(Then then);
  void solve_stage(double time);

  /// The equations may have kinks in time. Records which side of them this stage continues from. The matter is told
  /// once the follower has read it.
  void begin_stage(std::size_t stage);
  void pass_on_side();
  /// The stages of a step, as shares of it.
  [[nodiscard]] std::vector<double> weights_of(std::int64_t step) const;
  /// The duration of the stage after that one, which may be the next step's first.
  [[nodiscard]] double duration_after(std::size_t stage) const;

  /// Moves a over `duration` to time `end`, and returns the drift that goes with that.
  Drift advance_a(double duration, double end);
  [[nodiscard]] double stage_end(std::size_t stage) const;
  [[nodiscard]] double acceleration(const Sums& sums) const {
    return expansion_.is_prescribed() ? 0 : expansion_.acceleration(matter_.mean_matter(sums, state_.a), state_.a);
  }
  void require_finite(const MeanMatter& mean);
  /// Whether the next sweep or stage must take its sums. If not, notes that it goes unseen.
  bool takes_sums();
  /// Kicks at the present a. `then` gets the sums, if it takes any, with the mean of the momenta's before and after.
  void sweep(const Drifts& drifts, Kick kick, const Dynamics::TakeSums& then = {});
  /// The same, but `then` and `sums_` wait until the matter settles. Returns whether it takes sums.
  bool begin_sweep(const Drifts& drifts, Kick kick, const Dynamics::TakeSums& then = {});
  /// The last sweep of a step. Before passes that act between steps, its sums wait for theirs.
  void closing_sweep(const Drifts& drifts, const Kick& kick, const Dynamics::TakeSums& then = {});

  Dynamics& matter_;
  // At most one of these is set.
  Follower* in_stages_ = nullptr;
  Follower* in_whole_steps_ = nullptr;
  BetweenSteps* between_;
  bool joins_between_ = false;  ///< It acts within the sweeps.
  bool may_skip_sums_ = false;  ///< Only the checks need those of the present step.
  bool may_put_off_ = false;    ///< Nothing reads the state during the present step.
  int unchecked_steps_ = 0;
  std::vector<int> joined_halves_;   ///< In which it acts within the next sweep.
  std::optional<double> stress_at_;  ///< For the next Runge-Kutta stage.
  Expansion expansion_;
  Scheme scheme_;
  EvolverState state_;
  std::vector<double> weights_;  ///< Of the present step.
  double now_;                   ///< The time of `state_.a`.
  bool open_ = false;
  Sums sums_;
  Trail trail_;
  double side_a_ = 0;        ///< A scale factor on that side, or 0 once the matter knows.
  double a_dot_behind_ = 0;  ///< Leapfrog's a' half a step before the fields, while open.
  Drift pending_;            ///< Position Verlet's last drift, left to the next sweep.
};

}  // namespace templat::detail
