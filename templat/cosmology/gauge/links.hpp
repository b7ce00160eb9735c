#pragma once

#include "templat/cosmology/general/fields.hpp"

namespace templat::detail {

/// The drift and kick of the SU(2) links.
std::shared_ptr<const Equations> make_link_equations(Precision precision);

}  // namespace templat::detail
