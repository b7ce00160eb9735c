#pragma once

#include <cstdint>

#include "templat/core/errors.hpp"
#include "templat/cosmology/expansion.hpp"
#include "templat/cosmology/scheme.hpp"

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
  double bath = 0;  ///< Its energy density times a^4.
  /// The steps on earlier clocks, which a new dt has replaced. Counting them keeps the noise from repeating.
  std::int64_t earlier_steps = 0;
};

/// What an evolver saw before its state stopped being finite, from which the cause can be told.
struct Trail {
  std::optional<double> first_size;  ///< The energy density with the magnitude of the potential.
  double last_size = 0;
  double last_a = 1;
  double lowest_potential = 0;
};

/// The step from the time of the clock gave fields that are not finite, or a scale factor that is not positive.
class NotFinite : public RunError {
 public:
  using RunError::RunError;
};

/// What is to be done with the state after a step.
enum class Then { go_on, measure, save };

/// Every scheme at one sweep a stage. Under leapfrog and Verlet, a step's last sweep also makes the next step's first
/// kick, so between steps the evolver is "open": its momenta lead. It is closed at the start and after Then::save. No
/// choice of `Then` changes a bit of the trajectory.
class Evolver {
 public:
  /// If `state` has a lag that this scheme and step would not have, the momenta are first brought level.
  /// Runge-Kutta needs StagedDynamics. With `dissipation`, which acts for half a step before and after each step, the
  /// evolver is closed between steps, and takes leapfrog as the velocity Verlet that it equals.
  Evolver(Dynamics& matter, Expansion expansion, Scheme scheme, const EvolverState& state, Follower* follower = nullptr,
          Dissipation* dissipation = nullptr);

  /// Throws a NotFinite if the state stops being finite.
  void step(Then then = Then::measure);
  void open();

  [[nodiscard]] const Clock& clock() const { return state_.clock; }
  /// For saving, while closed.
  [[nodiscard]] const EvolverState& state() const { return state_; }
  [[nodiscard]] const Trail& trail() const { return trail_; }
  /// For measuring, at the start or after any step but one with Then::go_on.
  [[nodiscard]] Moment moment() const;
  /// a' at that moment, given the sums measured then.
  [[nodiscard]] double a_dot(const EnergySums& measured) const;

 private:
  void begin_step();
  void conservative_step(Then then);
  /// For half a step, at the time of the clock.
  void dissipate(int half);
  [[nodiscard]] Instant instant() const;
  [[nodiscard]] double constrained_a_dot(EnergySums sums) const;
  /// Solves the Friedmann equation of a driven expansion for the present state.
  void settle_rate();
  void leapfrog_step(Then then);
  void leapfrog_kick(const Drift& drift, double next_stage, bool observed);
  void velocity_verlet_step(Then then);
  void position_verlet_step(Then then);
  void runge_kutta_step(std::size_t piece);

  /// Notes on which side of the kinks the stage lies. The matter is told once the follower has read it.
  void begin_stage(std::size_t stage);
  void pass_on_side();
  /// The stages of a step, as shares of it.
  [[nodiscard]] std::vector<double> weights_of(std::int64_t step) const;
  /// The duration of the stage after that one, which may be the next step's first.
  [[nodiscard]] double duration_after(std::size_t stage) const;

  /// Moves a over `duration` to time `end`, and returns the drift that goes with that.
  Drift advance_a(double duration, double end);
  [[nodiscard]] double stage_end(std::size_t stage) const;
  [[nodiscard]] double acceleration(EnergySums sums) const {
    sums.magnetic += state_.bath;
    return expansion_.acceleration(sums, state_.a);
  }
  void require_finite();
  /// Kicks at the present a. Returns the sums with the mean of the momenta's before and after.
  EnergySums sweep(const Drifts& drifts, Kick kick);

  Dynamics& matter_;
  // At most one of these is set.
  Follower* in_stages_ = nullptr;
  Follower* in_whole_steps_ = nullptr;
  Dissipation* dissipation_;
  Expansion expansion_;
  Scheme scheme_;
  EvolverState state_;
  std::vector<double> weights_;  ///< Of the present step.
  double now_;                   ///< The time of `state_.a`.
  bool open_ = false;
  EnergySums sums_;
  Trail trail_;
  double side_a_ = 0;        ///< A scale factor on that side, or 0 once the matter knows.
  double a_dot_behind_ = 0;  ///< Leapfrog's a' half a step before the fields, while open.
  Drift pending_;            ///< Position Verlet's last drift, left to the next sweep.
};

}  // namespace templat::detail
