#pragma once

#include "templat/cosmology/keys/input.hpp"
#include "templat/physics/scalars/scalar_physics.hpp"

namespace templat::detail {

/// If startAtEndOfInflation asks for it, moves the homogeneous values to where the expansion stops accelerating.
void read_end_of_inflation(Input& input, ScalarPhysics& physics);

}  // namespace templat::detail
