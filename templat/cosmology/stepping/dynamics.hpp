#pragma once

// All that an evolver knows of the matter.

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

#include "templat/cosmology/background/mean_matter.hpp"
#include "templat/cosmology/stepping/sums.hpp"

namespace templat::detail {

/// Moves the fields for `duration` at scale factor `a`.
struct Drift {
  double duration = 0;
  double a = 1;
};

using Drifts = std::array<Drift, 2>;

inline bool has_duration(const Drifts& drifts) { return drifts[0].duration != 0 || drifts[1].duration != 0; }

/// Moves the momenta for `first`, takes the sums, and moves them for `second` with the same force.
struct Kick {
  double a = 1;
  double first = 0;
  double second = 0;
  /// The part of `first` that takes the momenta past the time of the fields.
  double past_level = 0;
  /// The state may be read before it next moves.
  bool observed = true;
  /// The matter leaves its stress for the follower: see Dynamics::leaves_stress.
  bool leaves_stress = false;

  [[nodiscard]] double to_level() const { return first - past_level; }
  [[nodiscard]] double lead() const { return past_level + second; }
};

/// How to read the state at a whole step.
struct Moment {
  double a = 1;
  /// How far the momenta have been kicked past the fields. Measuring takes that back.
  double momentum_lead = 0;
  double t = 0;
};

/// The background at one time, as equations may depend on it.
struct Instant {
  double t = 0;
  double a = 1;
  double hubble = 0;  ///< In cosmic time, in units of omega_star.
};

/// What acts on the state between steps, for half a step before and after each.
class BetweenSteps {
 public:
  virtual ~BetweenSteps() = default;
  /// The energy density that has left the universe goes to `take_loss` when the matter next settles its sums. `counter`
  /// differs in every call of a run. Collective.
  virtual void act(const Instant& now, double duration, std::int64_t counter,
                   const std::function<void(double)>& take_loss) = 0;
  /// Whether it can act without the sums of what went before.
  [[nodiscard]] virtual bool is_known_ahead() const = 0;
  /// Whether it needs its losses even with a given expansion.
  [[nodiscard]] virtual bool keeps_losses() const = 0;

  /// Whether the matter's sweep can act for it, between the two parts of a kick. The next three then replace `act`.
  [[nodiscard]] virtual bool joins_sweeps() const = 0;
  /// The half after a step has an even `counter`, and comes first if the sweep has both.
  virtual void act_in_next_sweep(const Instant& now, double duration, std::int64_t counter) = 0;
  /// Once that sweep is launched.
  virtual void leave_sweeps() = 0;
  /// Given its sums, returns the loss of one half, and turns the sums into those after both halves.
  virtual double take_loss(int half, double a, Sums& sums) = 0;
};

/// One stage of a low-storage Runge-Kutta step: register = keep * register + dt * rate, then state += advance *
/// register.
struct Stage {
  double a = 1;
  double keep = 0;
  double dt = 0;
  double advance = 0;
  bool last = false;
  double step_time = 0;      ///< When the step began.
  double ricci = 0;          ///< The curvature of the background.
  double planck_factor = 1;  ///< The effective Planck mass squared, over the true one.
  bool needs_sums = true;
  /// If set, the matter leaves its stress at this scale factor for the follower.
  std::optional<double> stress_at;
  double hubble = 0;           ///< Set if the expansion is solved first.
  double earlier_advance = 0;  ///< That of the stage before.
  int position = 0;            ///< In its step.

  /// For the tuner: these move different amounts of memory.
  [[nodiscard]] const char* kind() const { return keep == 0 ? " first stage" : last ? " last stage" : " stage"; }
};

/// Matter whose forces hold means over the lattice, so that it is summed before every stage. All is collective.
class SummedFirst {
 public:
  virtual ~SummedFirst() = default;
  /// Those of the state as it is. The next stage uses them.
  virtual Sums sums_for_stage(bool opens_step) = 0;
  /// The substeps of a step of `dt` e-folds, once the sums have opened it.
  virtual std::int64_t substeps(const Instant& now, double dt) = 0;
};

class Dynamics {
 public:
  virtual ~Dynamics() = default;

  // Each part of a pass is rounded by itself, and one of no duration changes nothing. Cutting a pass in two
  // therefore gives the same bits, which is what lets a run stop and resume anywhere.

  /// Both drifts, then the kick. Collective.
  virtual Sums sweep(const Drifts& drifts, const Kick& kick) = 0;
  /// The same, but the sums go to `take` no later than in `settle`, so that they can share an all-reduce with later
  /// ones. With an empty `take`, none are needed.
  using TakeSums = std::function<void(const Sums&)>;
  virtual void begin_sweep(const Drifts& drifts, const Kick& kick, const TakeSums& take) {
    const Sums sums = sweep(drifts, kick);
    if (take) take(sums);
  }
  /// Hands over all sums that wait, in their order. A function that returns sums does so too. Collective.
  virtual void settle() {}
  /// A sweep without sums that may wait, to be taken together with later ones. Returns false, and does nothing, if
  /// this matter has no such. Collective.
  virtual bool put_off(const Drifts& /*drifts*/, const Kick& /*kick*/) { return false; }
  virtual void drift(const Drift& drift) = 0;
  /// Returns the sums of the state before the stage. Unless it `needs_sums`, they may be empty. Collective.
  virtual Sums stage(const Stage& stage) = 0;
  /// At any lead of the momenta. Changes nothing. Collective.
  virtual Sums sums(const Moment& moment) = 0;
  [[nodiscard]] virtual MeanMatter mean_matter(const Sums& sums, double a) const = 0;

  /// Whether a drift changes the sums of the momenta too.
  [[nodiscard]] virtual bool drift_changes_sums() const { return false; }
  /// Null unless the expansion is solved first.
  virtual SummedFirst* summed_first() { return nullptr; }
  /// Whether a kick or a stage can leave the stress from its own loads, if asked to.
  [[nodiscard]] virtual bool leaves_stress() const { return false; }
  /// Whether the stress can be had only from a state that was observed.
  [[nodiscard]] virtual bool needs_observing_for_stress() const { return true; }

  /// Whether its equations may hold the Hubble rate, beside an energy that does.
  [[nodiscard]] virtual bool reads_hubble() const { return true; }

  /// A stage may reach past its step, and so past a kink in the equations. From now on they take the smooth branch that
  /// holds the scale factor `a`.
  virtual void continue_from(double a) = 0;
  /// For the forces and measurements that follow.
  virtual void set_time(const Instant& now) = 0;
};

/// Fields that the matter drives, and that do not act back on it.
class Follower {
 public:
  virtual ~Follower() = default;

  /// Whether it takes one second-order step for each of the matter's, rather than all of its stages.
  [[nodiscard]] virtual bool takes_whole_steps() const = 0;
  /// With the matter as it is now. The work may wait for the next drift.
  virtual void kick(const Kick& kick) = 0;
  /// To be called before the matter next moves, if need be with no duration.
  virtual void drift(const Drifts& drifts) = 0;
  /// To be called before the matter takes that stage.
  virtual void stage(const Stage& stage) = 0;
  /// The kick that waits, which a checkpoint in the middle of a step must hold.
  virtual Kick& waiting_kick() = 0;
};

}  // namespace templat::detail
