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
  ExactSink sink;          ///< Has a place for each sum of the state.
};

/// One launch of a kick: the pass, on some of the sites of a sector's `fields`.
template <typename Fields>
struct PassOver : Pass {
  const Fields& fields;
  Box<3> kicked;
  TuningContext& tuning;
};

}  // namespace templat::detail
