#pragma once

// One number for each of several neighbouring sites: a vector register on a CPU, and a plain number on a GPU.
// Kernels too large for a compiler to vectorise are written once in terms of these.

#include "templat/parallel/array.hpp"

#if TEMPLAT_HOST_VECTORS && defined(__x86_64__)
#include <immintrin.h>
#endif

namespace templat::detail {

#ifdef __AVX512F__
inline constexpr int vector_bytes = 64;
#elif defined(__AVX__)
inline constexpr int vector_bytes = 32;
#else
inline constexpr int vector_bytes = 16;
#endif

template <typename T>
inline constexpr int lane_count = TEMPLAT_HOST_VECTORS ? vector_bytes / sizeof(T) : 1;

template <typename T>
struct LanesOf {
#if TEMPLAT_HOST_VECTORS
  // The attributes need the typedef form.
  typedef T type __attribute__((vector_size(vector_bytes)));                           // NOLINT(modernize-use-using)
  typedef T unaligned __attribute__((vector_size(vector_bytes), aligned(sizeof(T))));  // NOLINT(modernize-use-using)
#else
  using type = T;
  using unaligned = T;
#endif
};

template <typename T>
using Lanes = typename LanesOf<T>::type;

/// float or double, for a plain number or for lanes.
template <typename V>
using ElementOf = std::conditional_t<std::is_same_v<V, float> || std::is_same_v<V, Lanes<float>>, float, double>;

template <typename V>
KOKKOS_FORCEINLINE_FUNCTION V in_all_lanes(ElementOf<V> value) {
  return value - V{};
}

/// When a CPU runs a GPU's kernel, the first lane stands for the thread.
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION ElementOf<V> first_lane_of(V value) {
  if constexpr (sizeof(V) == sizeof(ElementOf<V>))
    return value;
  else
    return value[0];
}

/// Lanes past `count` are 0, and are not read.
template <typename T>
KOKKOS_FORCEINLINE_FUNCTION Lanes<T> load_lanes(const T* first, [[maybe_unused]] int count = lane_count<T>) {
#if TEMPLAT_HOST_VECTORS
  if (count < lane_count<T>) {
    Lanes<T> values{};
    for (int lane = 0; lane < count; ++lane) values[lane] = first[lane];
    return values;
  }
#endif
  return *reinterpret_cast<const typename LanesOf<T>::unaligned*>(first);
}

template <typename T>
KOKKOS_FORCEINLINE_FUNCTION void store_lanes(T* first, Lanes<T> values, [[maybe_unused]] int count = lane_count<T>) {
#if TEMPLAT_HOST_VECTORS
  if (__builtin_expect(count < lane_count<T>, 0)) {
    TEMPLAT_UNROLL
    for (int lane = 0; lane < lane_count<T> - 1; ++lane)
      if (lane < count) first[lane] = values[lane];
    return;
  }
#endif
  *reinterpret_cast<typename LanesOf<T>::unaligned*>(first) = values;
}

/// z - x * y. GCC does not fold a sign into the fused instruction.
template <typename T>
KOKKOS_FORCEINLINE_FUNCTION T subtract_product(T x, T y, T z) {
  return multiply_add(-x, y, z);
}

KOKKOS_FORCEINLINE_FUNCTION float square_root(float x) { return std::sqrt(x); }
/// On an NVIDIA GPU it has no branch, which would keep the loads after it from starting. Below 1e-300 it is 0 there.
KOKKOS_FORCEINLINE_FUNCTION double square_root(double x) {
#ifdef __CUDA_ARCH__
  double inverse;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
  const double error = std::fma(-x * inverse, inverse, 1.0);
  inverse = std::fma(inverse * error, std::fma(error, 0.375, 0.5), inverse);
  const double root = x * inverse;
  return std::abs(x) < 1e-300 ? 0 : std::fma(std::fma(-root, root, x), inverse / 2, root);
#else
  return std::sqrt(x);
#endif
}

/// Whether a comparison holds in any lane.
template <typename Mask>
KOKKOS_FORCEINLINE_FUNCTION bool any_lane(Mask holds) {
  if constexpr (std::is_same_v<Mask, bool>) {
    return holds;
  } else {
    const auto words = same_bits<Array<std::uint64_t, sizeof(Mask) / 8>>(holds);
    std::uint64_t any = 0;
    for (const std::uint64_t word : words) any |= word;
    return any != 0;
  }
}

#if TEMPLAT_HOST_VECTORS

// The instruction of this width, where there is one. Else the compiler is left to join the lanes.
#if defined(__AVX512F__)
#define TEMPLAT_LANE_WISE(instruction, in_each_lane) return _mm512_##instruction
#elif defined(__AVX__) && defined(__FMA__)
#define TEMPLAT_LANE_WISE(instruction, in_each_lane) return _mm256_##instruction
#else
#define TEMPLAT_LANE_WISE(instruction, in_each_lane)                           \
  for (unsigned i = 0; i < sizeof(x) / sizeof(x[0]); ++i) x[i] = in_each_lane; \
  return x
#endif

// NOLINTBEGIN(portability-simd-intrinsics)
KOKKOS_FORCEINLINE_FUNCTION Lanes<double> multiply_add(Lanes<double> x, Lanes<double> y, Lanes<double> z) {
  TEMPLAT_LANE_WISE(fmadd_pd(x, y, z), multiply_add<double>(x[i], y[i], z[i]));
}
KOKKOS_FORCEINLINE_FUNCTION Lanes<float> multiply_add(Lanes<float> x, Lanes<float> y, Lanes<float> z) {
  TEMPLAT_LANE_WISE(fmadd_ps(x, y, z), multiply_add<float>(x[i], y[i], z[i]));
}
KOKKOS_FORCEINLINE_FUNCTION Lanes<double> subtract_product(Lanes<double> x, Lanes<double> y, Lanes<double> z) {
  TEMPLAT_LANE_WISE(fnmadd_pd(x, y, z), subtract_product<double>(x[i], y[i], z[i]));
}
KOKKOS_FORCEINLINE_FUNCTION Lanes<float> subtract_product(Lanes<float> x, Lanes<float> y, Lanes<float> z) {
  TEMPLAT_LANE_WISE(fnmadd_ps(x, y, z), subtract_product<float>(x[i], y[i], z[i]));
}
KOKKOS_FORCEINLINE_FUNCTION Lanes<double> square_root(Lanes<double> x) {
#ifdef __AVX512F__
  return _mm512_maskz_sqrt_pd(0xff, x);  // GCC 12 takes the form without a mask for a use of something undefined.
#else
  TEMPLAT_LANE_WISE(sqrt_pd(x), std::sqrt(x[i]));
#endif
}
KOKKOS_FORCEINLINE_FUNCTION Lanes<float> square_root(Lanes<float> x) {
#ifdef __AVX512F__
  return _mm512_maskz_sqrt_ps(0xffff, x);
#else
  TEMPLAT_LANE_WISE(sqrt_ps(x), std::sqrt(x[i]));
#endif
}
// NOLINTEND(portability-simd-intrinsics)

/// The values one site back: the last lane of `before`, and then the lanes of `x` but for its last.
template <typename V, std::size_t... Lane>
KOKKOS_FORCEINLINE_FUNCTION V one_site_back(V before, V x, std::index_sequence<Lane...> /*lanes*/) {
#ifdef __clang__
  return __builtin_shufflevector(before, x, (Lane + sizeof...(Lane) - 1)...);
#else
  return __builtin_shuffle(before, x, decltype(x < x){(Lane + sizeof...(Lane) - 1)...});
#endif
}

#undef TEMPLAT_LANE_WISE

#endif

/// weight * x + y
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION V add_scaled(ElementOf<V> weight, V x, V y) {
  return multiply_add(in_all_lanes<V>(weight), x, y);
}

/// Calls function(Array<T, In>), which returns an Array<T, Out>, for each lane by itself.
template <typename T, int Out, int In, typename Function>
KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, Out> lane_by_lane(const Array<Lanes<T>, In>& arguments,
                                                              const Function& function) {
  if constexpr (lane_count<T> == 1) {
    return function(arguments);
  } else {
    T in[In][lane_count<T>];
    T out[Out][lane_count<T>];
    TEMPLAT_UNROLL
    for (int k = 0; k < In; ++k) store_lanes(in[k], arguments[k]);
    TEMPLAT_SIMD_AS_A_LOOP
    for (int lane = 0; lane < lane_count<T>; ++lane) {
      Array<T, In> own;
      TEMPLAT_UNROLL
      for (int k = 0; k < In; ++k) own[k] = in[k][lane];
      const Array<T, Out> result = function(own);
      TEMPLAT_UNROLL
      for (int k = 0; k < Out; ++k) out[k][lane] = result[k];
    }
    Array<Lanes<T>, Out> results;
    TEMPLAT_UNROLL
    for (int k = 0; k < Out; ++k) results[k] = load_lanes(out[k]);
    return results;
  }
}

}  // namespace templat::detail
