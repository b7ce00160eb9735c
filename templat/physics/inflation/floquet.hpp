#pragma once

// Floquet exponents: how fast modes grow while the first field oscillates in flat space.

#include <vector>

#include "templat/physics/scalars/scalar_physics.hpp"

namespace templat::detail {

/// The first field starts at rest with that amplitude, and the others at 0. For each wavenumber, returns the exponent
/// of all fields together, and then that of each with its own mass alone. Throws an InputError that starts with
/// `origin` if the orbit is not periodic, or moves another field.
std::vector<std::vector<double>> floquet_exponents(const ScalarPhysics& physics, double amplitude,
                                                   const std::vector<double>& k, const std::string& origin);

}  // namespace templat::detail
