#pragma once

#include "templat/cosmology/keys/input.hpp"
#include "templat/cosmology/sector_internals.hpp"
#include "templat/physics/scalars/scalar_fields.hpp"

namespace templat::detail {

/// Reads ICtype_S and the external spectra, which take the place of a field's vacuum. Collective.
void read_scalar_start(Input& input, ScalarPhysics& physics, bool from_saved_state, const Communicator& ranks);

/// Leaves in the transform's sites the vacuum of a canonical real scalar, or of its momentum. `array` picks the random
/// numbers. With a `known_side` it has only the modes that a lattice of that size lacks, at their full strength.
void draw_vacuum(const ScalarFields& fields, Transform& transform, int array, bool momentum, const Instant& now,
                 double mass_squared, std::int64_t known_side = 0);

/// Adds that vacuum to an array and its momentum, in the modes that the old lattice lacked. `metric` is the factor of
/// its kinetic term, which is 2 for a part of a charged field.
void add_new_vacuum(const ScalarFields& fields, Transform& transform, const Regridding& regridding, int array,
                    double mass_squared, double metric);

/// Adds the vacuum of each normal mode of a full metric to the real scalars that start in the vacuum. With a
/// `known_side`, it goes to all of them, and only into the modes that a lattice of that size lacks.
void add_normal_modes(const ScalarFields& fields, Transform& transform, const Eigensystem& modes, const Instant& now,
                      std::int64_t known_side = 0);

/// Sets the homogeneous values plus Gaussian fluctuations, of the vacuum or of an external spectrum.
void start_scalars(const ScalarFields& fields, Transform& transform, const Instant& now);

}  // namespace templat::detail
