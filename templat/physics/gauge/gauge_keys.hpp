#pragma once

#include "templat/cosmology/keys/input.hpp"
#include "templat/physics/gauge/gauge_fields.hpp"

namespace templat::detail {

void declare_gauge_keys(Keys& keys);

/// The couplings and the start.
void read_gauge_keys(Input& input, GaugeFields& fields, ScalarPhysics& scalars, bool from_saved_state);

/// For a model that has nothing but real scalars.
void refuse_gauge_keys(Input& input);

}  // namespace templat::detail
