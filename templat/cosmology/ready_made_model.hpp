#pragma once

#include "templat/cosmology/keys/keys.hpp"

namespace templat::detail {

/// The base of the models that a folder of templat/physics offers. Such a model states its own start, and has a static
/// function `keys` that lists those which it reads. Unless it has a potential, it also brings its own kernels.
struct ReadyMadeModel {};

}  // namespace templat::detail
