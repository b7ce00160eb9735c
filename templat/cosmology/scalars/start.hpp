#pragma once

#include "templat/cosmology/scalars/singlets.hpp"
#include "templat/cosmology/settings.hpp"
#include "templat/spectral/transform.hpp"

namespace templat::detail {

/// Sets the homogeneous values plus Gaussian fluctuations, of the vacuum or of an external spectrum.
void start_scalars(Singlets& fields, Transform& transform, const Physics& physics, double a, double a_dot);

}  // namespace templat::detail
