#pragma once

#include "templat/spectral/transform.hpp"

namespace templat::detail {

/// Takes the sites of one transform to those of another, which covers the same box with other extents on the same
/// ranks. It keeps the modes below the Nyquist frequency of the new lattice, and gives half of an old Nyquist mode to
/// each sign. If `link_axis` is not negative, the values of both lattices lie halfway to the next site along it.
/// Collective.
void resample(Transform& from, Transform& to, int link_axis = -1);

}  // namespace templat::detail
