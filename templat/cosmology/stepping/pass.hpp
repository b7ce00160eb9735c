#pragma once

#include "templat/cosmology/state.hpp"
#include "templat/cosmology/stepping/dynamics.hpp"

namespace templat::detail {

/// What the engine asks of the sectors when they evaluate their forces.
struct Pass {
  /// Under leapfrog and Verlet the forces move the momenta. Its scale factor holds in a stage too.
  Kick kick;
  /// The momenta are stored at the time of the fields, so that they can be measured. The sums are still those after
  /// `kick.first`. A later pass does the rest.
  bool pauses = false;
  /// If set, the forces go into the registers, and the sums are of the state as it is.
  const Stage* stage = nullptr;
  /// The sector also moves its fields: by `drifts` before the kick, or by the stage after it.
  bool fused = false;
  Drifts drifts{};
  bool only_sums = false;  ///< The pass leaves the state as it is.
  /// Nobody reads the sums or the state yet. The sector may put the pass off until it is told to catch up.
  bool may_wait = false;
  /// If set, the kick also leaves the stress of its fields, at this scale factor, in State::stress.
  std::optional<double> stress_at;
  ExactSink sink;  ///< Has a place for each sum of the state.

  [[nodiscard]] bool is_solved_stage() const { return stage != nullptr && stage->hubble > 0; }
};

/// What one kernel is to do of a pass.
struct KernelPass : Pass {
  const State& state;
  const ArrayGroup& group;
  const Storages& source;  ///< The fields that it reads: the group's, or their second copy.
  /// It writes to the second copy. In a stage it then also updates the fields.
  bool copies;
  bool drifts_itself;
};

}  // namespace templat::detail
