#pragma once

// The gradient flow that lets a network of defects form before a run.

#include "templat/cosmology/matter.hpp"

namespace templat::detail {

inline constexpr const char* diffusion_suffix = "_diffusion";

/// Is called with the diffusion time and the rows to record, if any, and whether snapshots are due.
using DiffusionObserver = std::function<void(double s, const std::vector<Row>& rows, bool snapshots)>;

/// Throws an InputError that starts with `origin` if the step is unstable.
void require_stable_diffusion(const Diffusion& diffusion, const Geometry& geometry, const std::string& origin);

/// With the forces of the run's `start`, but at a = 1. Leaves the momenta at 0. `observe` may be empty. Collective.
void diffuse(const Diffusion& settings, Matter& matter, const DiffusionObserver& observe, const Instant& start = {});

}  // namespace templat::detail
