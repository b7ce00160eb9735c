#pragma once

#include "templat/cosmology/keys/input.hpp"
#include "templat/physics/scalars/scalar_fields.hpp"

namespace templat::detail {

/// Reads ICtype_S and the external spectra, which take the place of a field's vacuum. Collective.
void read_scalar_start(Input& input, ScalarPhysics& physics, bool from_saved_state, const Communicator& ranks);

/// Sets the homogeneous values plus Gaussian fluctuations, of the vacuum or of an external spectrum.
void start_scalars(const ScalarFields& fields, Transform& transform, double a, double a_dot);

}  // namespace templat::detail
