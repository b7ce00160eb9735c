#pragma once

#include "templat/cosmology/matter.hpp"

namespace templat::detail {

/// At the start of a new run, before any field exists.
Frequencies frequencies_at_start(const Matter& matter);

/// From a pass over the lattice. A state that is not `inhomogeneous` has no mode but the longest. Collective.
Frequencies frequencies_on_lattice(const Matter& matter, double a, bool inhomogeneous, const Measured* now = nullptr);

/// The step past which one of them grows. RK2 sets no such limit on an oscillation: it amplifies at any step.
double stable_step(const Scheme& scheme, const Frequencies& frequencies);

/// Throws an InputError that starts with `dt_origin` if dt is unstable.
void require_stable(const Universe& universe, const Frequencies& frequencies, const std::string& dt_origin);

}  // namespace templat::detail
