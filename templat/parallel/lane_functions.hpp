#pragma once

// More functions of lanes and of plain numbers. A GPU refines the estimates of its hardware, which is several times
// faster than a division. They are good to a few roundings, for normal numbers whose result is normal too.

#include "templat/parallel/lanes.hpp"

namespace templat::detail {

/// 1 / x
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION V reciprocal(V x) {
#ifdef __CUDA_ARCH__
  V inverse;
  if constexpr (std::is_same_v<V, float>) {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
    return inverse;
  } else {
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
    const double error = std::fma(-x, inverse, 1.0);
    return std::fma(inverse, std::fma(error, error, error), inverse);
  }
#else
  return 1 / x;
#endif
}

/// 1 / sqrt(x)
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION V inverse_root(V x) {
#ifdef __CUDA_ARCH__
  V inverse;
  if constexpr (std::is_same_v<V, float>) {
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
    return inverse;
  } else {
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
    const double error = std::fma(-x * inverse, inverse, 1.0);
    return std::fma(inverse * error, std::fma(error, 0.375, 0.5), inverse);
  }
#else
  return 1 / square_root(x);
#endif
}

/// |x|
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION V absolute(V x) {
  if constexpr (std::is_floating_point_v<V>) {
    return std::abs(x);
  } else {
    using Bits = decltype(x < V{});
    return same_bits<V>(same_bits<Bits>(x) & ~same_bits<Bits>(-V{}));
  }
}

}  // namespace templat::detail
