// Compiled as a part of the framework, which must not see any physics.

#ifndef __clang_analyzer__
#include "templat/physics/scalars/force.hpp"
#endif
