#pragma once

// All that an evolver knows of the matter.

#include <array>
#include <cstdint>
#include <optional>

namespace templat::detail {

/// Sums over the real scalars of xi times a lattice mean, without powers of a.
struct CoupledSums {
  double kinetic = 0;
  double gradient = 0;
  double virial = 0;        ///< Of phi dV/dphi.
  double square = 0;        ///< Of phi^2.
  double product = 0;       ///< Of phi pi.
  double trace_square = 0;  ///< Of (6 xi - 1) phi^2.
};

/// Lattice means without their powers of a: the energy densities are kinetic / a^6, gradient / a^2, potential,
/// electric / a^4 and magnetic / a^4.
struct EnergySums {
  double kinetic = 0;
  double gradient = 0;
  double potential = 0;
  double electric = 0;
  double magnetic = 0;
  CoupledSums coupled;  ///< A sweep leaves these out.

  /// With the mean of both sums' momentum terms.
  [[nodiscard]] EnergySums midway_from(const EnergySums& before) const {
    return {(before.kinetic + kinetic) / 2, gradient, potential, (before.electric + electric) / 2, magnetic};
  }
};

/// Moves the fields for `duration` at scale factor `a`.
struct Drift {
  double duration = 0;
  double a = 1;
};

using Drifts = std::array<Drift, 2>;

/// Moves the momenta for `first`, takes the sums, and moves them for `second` with the same force.
struct Kick {
  double a = 1;
  double first = 0;
  double second = 0;
  /// The part of `first` that takes the momenta past the time of the fields.
  double past_level = 0;
  /// The state may be read before it next moves.
  bool observed = true;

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

/// The background, as a potential or a friction may depend on it.
struct Instant {
  double t = 0;
  double a = 1;
  double hubble = 0;  ///< In cosmic time, in units of omega_star.
};

/// Friction and noise, which act on the momenta between steps.
class Dissipation {
 public:
  virtual ~Dissipation() = default;

  [[nodiscard]] virtual bool heats_bath() const = 0;
  /// Returns the kinetic sum that is lost. `counter` picks the random numbers. Collective.
  virtual double apply(const Instant& now, double bath_energy, double duration, std::int64_t counter) = 0;
};

class Dynamics {
 public:
  virtual ~Dynamics() = default;

  // Each part of a pass is rounded by itself, and one of no duration changes nothing. Cutting a pass in two
  // therefore gives the same bits, which is what lets a run stop and resume anywhere.

  /// Both drifts, then the kick. Collective.
  virtual EnergySums sweep(const Drifts& drifts, const Kick& kick) = 0;
  virtual void drift(const Drift& drift) = 0;
  /// A stage may reach past its step, and so past a kink in the couplings. From now on they continue smoothly from `a`.
  virtual void continue_couplings_from(double /*a*/) {}
  /// For the forces and measurements that follow.
  virtual void set_time(const Instant& /*now*/) {}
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
  double ricci = 0;          ///< For the non-minimal coupling, as is the next.
  double planck_factor = 1;  ///< The effective Planck mass squared, over the true one.

  /// For the tuner: these move different amounts of memory.
  [[nodiscard]] const char* kind() const { return keep == 0 ? " first stage" : last ? " last stage" : " stage"; }
};

class StagedDynamics : public Dynamics {
 public:
  /// Returns the sums that drive the expansion, of the state before the stage.
  virtual EnergySums stage(const Stage& stage) = 0;
  /// At any lead. Changes nothing.
  virtual EnergySums sums(const Moment& moment) = 0;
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
};

}  // namespace templat::detail
