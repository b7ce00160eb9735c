// Must fail to compile, in words: it asks for MinLoc as if on a back end with only Kokkos's simple reducers.

#include "templat/parallel/team_reduce.hpp"

// clang-tidy reads this file too, and needs it to compile.
#ifndef __clang_analyzer__
using Missing = templat::detail::ForBackend<templat::reducers::MinLoc<double>, Kokkos::HostSpace, false>::type;
#endif
