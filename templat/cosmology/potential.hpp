#pragma once

#include "templat/numerics/dual.hpp"

namespace templat {

using detail::pow;

/// The pieces of a potential, which are reported one by one. V is their sum.
template <typename Real, typename... Others>
KOKKOS_FORCEINLINE_FUNCTION Array<Real, 1 + sizeof...(Others)> terms(const Real& first, const Others&... others) {
  return {first, Real(others)...};
}

}  // namespace templat
