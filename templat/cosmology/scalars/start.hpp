#pragma once

#include "templat/cosmology/scalars/fields.hpp"
#include "templat/cosmology/settings.hpp"
#include "templat/spectral/transform.hpp"

namespace templat::detail {

/// Sets the homogeneous values plus Gaussian fluctuations, of the vacuum or of an external spectrum. A mode's
/// random numbers depend on the seed, the field and its wavevector, so lattices of one box share their modes.
void start_scalars(ScalarFields& fields, Transform& transform, const Physics& physics, double a, double a_dot);

}  // namespace templat::detail
