#pragma once

#include "templat/simulation/diffusion.hpp"
#include "templat/simulation/input/request.hpp"
#include "templat/simulation/input/settings.hpp"

namespace templat::detail {

/// A request that has passed every check that needs no fields.
struct Plan {
  RunSettings settings;
  Footprint footprint;
  bool at_the_end;  ///< The saved state is at tMax already.
  /// For each move to another lattice that is still ahead: the memory of a rank while it holds both.
  std::vector<double> regridding_bytes;
};

/// Throws an InputError for bad values, an unstable step or a lattice that does not fit. Collective.
Plan plan_run(Request& request, const Communicator& ranks);

/// Fills the allocated matter with new initial conditions or a saved state, and returns the rest of the state.
/// Collective.
RunState start_state(Request& request, const RunSettings& settings, const DiffusionObserver& during_diffusion = {});

}  // namespace templat::detail
