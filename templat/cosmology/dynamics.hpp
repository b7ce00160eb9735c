#pragma once

// All that an evolver knows of the matter.

#include <array>
#include <optional>

namespace templat::detail {

/// Lattice means without their powers of a: the energy densities are kinetic / a^6, gradient / a^2 and potential.
struct EnergySums {
  double kinetic = 0;
  double gradient = 0;
  double potential = 0;
};

/// Moves the fields for `duration` at scale factor `a`.
struct Drift {
  double duration = 0;
  double a = 1;
};

/// Moves the momenta for `first`, takes the sums, and moves them for `second` with the same force.
struct Kick {
  double a = 1;
  double first = 0;
  double second = 0;
};

class Dynamics {
 public:
  virtual ~Dynamics() = default;

  // Each part of a pass is rounded by itself, and one of no duration changes nothing. Cutting a pass in two
  // therefore gives the same bits, which is what lets a run stop and resume anywhere.

  /// Both drifts, then the kick, in one pass over the lattice. Collective.
  virtual EnergySums sweep(const std::array<Drift, 2>& drifts, const Kick& kick) = 0;
  virtual void drift(const Drift& drift) = 0;
};

/// How to read the state at a whole step.
struct Moment {
  double a = 1;
  /// How far the stored momenta have been kicked past the fields. Measuring takes that back on the fly.
  double momentum_lead = 0;
};

}  // namespace templat::detail
