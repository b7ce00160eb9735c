#pragma once

// Everything that differs between Kokkos versions, back ends and compilers.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <vector>

#ifdef __FAST_MATH__
#error "templat needs IEEE arithmetic for its exact sums and its checks for NaN: build without -ffast-math."
#endif

#define TEMPLAT_PRAGMA(text) _Pragma(#text)

// TEMPLAT_SIMD: the iterations of the next loop are independent. TEMPLAT_UNROLL: its bounds are constant.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define TEMPLAT_SIMD
#define TEMPLAT_UNROLL TEMPLAT_PRAGMA(unroll)
#elif defined(__CUDACC__)
#define TEMPLAT_SIMD
#define TEMPLAT_UNROLL
#elif defined(__clang__)
#define TEMPLAT_SIMD TEMPLAT_PRAGMA(clang loop vectorize(assume_safety))
#define TEMPLAT_UNROLL TEMPLAT_PRAGMA(unroll)
#else
#define TEMPLAT_SIMD TEMPLAT_PRAGMA(GCC ivdep)
#define TEMPLAT_UNROLL TEMPLAT_PRAGMA(GCC unroll 64)
#endif

// As TEMPLAT_SIMD, for a loop so short that GCC would unroll it before trying.
#if defined(__CUDACC__) || defined(__clang__)
#define TEMPLAT_SIMD_AS_A_LOOP TEMPLAT_SIMD
#else
#define TEMPLAT_SIMD_AS_A_LOOP \
  TEMPLAT_SIMD                 \
  TEMPLAT_PRAGMA(GCC unroll 1)
#endif

// Whether kernels run on the host, and may use its vector types.
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL) || \
    defined(KOKKOS_ENABLE_OPENACC)
#define TEMPLAT_HOST_VECTORS 0
#else
#define TEMPLAT_HOST_VECTORS 1
#endif

// Before 3.7, Kokkos joins partial results through volatile references.
#define TEMPLAT_VOLATILE_JOIN (KOKKOS_VERSION < 30700)

// Inlines all that the function calls, users' code included. A loop with a call in it is not vectorised.
#ifdef __CUDACC__
#define TEMPLAT_FLATTEN
#else
#define TEMPLAT_FLATTEN __attribute__((flatten))
#endif

namespace templat {

using ExecutionSpace = Kokkos::DefaultExecutionSpace;
using MemorySpace = ExecutionSpace::memory_space;

inline constexpr bool on_gpu = !std::is_same_v<ExecutionSpace, Kokkos::DefaultHostExecutionSpace>;

namespace detail {

/// Host memory that kernels can read and write.
#if KOKKOS_VERSION >= 40000
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_HIP)
using PinnedSpace = Kokkos::Experimental::HIPHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_SYCL)
using PinnedSpace = Kokkos::Experimental::SYCLHostUSMSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

using RangePolicy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>>;
using HostRangePolicy = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::IndexType<std::int64_t>>;
using TeamPolicy = Kokkos::TeamPolicy<ExecutionSpace>;
using Team = TeamPolicy::member_type;

/// Has Kokkos pass a large functor as an argument, rather than wait to copy it to constant memory.
template <typename Policy>
auto lightweight(const Policy& policy) {
  return Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

#ifdef KOKKOS_ENABLE_OPENACC
inline constexpr bool takes_custom_reducers = false;
#else
inline constexpr bool takes_custom_reducers = true;
#endif

inline constexpr bool has_automatic_occupancy = KOKKOS_VERSION >= 40700;

/// Asks a GPU for that share of its resident threads. Above 100 it leaves the choice to Kokkos.
template <typename Policy>
auto with_occupancy(const Policy& policy, [[maybe_unused]] int percent) {
  if constexpr (on_gpu) {
    using Kokkos::Experimental::DesiredOccupancy;
#if KOKKOS_VERSION >= 40700
    if (percent > 100) return Kokkos::Experimental::prefer(policy, DesiredOccupancy(Kokkos::AUTO));
#endif
    return Kokkos::Experimental::prefer(policy, DesiredOccupancy(percent));
  } else {
    return policy;
  }
}

/// `count` elements of the team's fast scratch memory, aligned to 16 bytes.
template <typename T>
KOKKOS_FORCEINLINE_FUNCTION T* team_scratch(const Team& team, std::size_t count) {
  auto* const scratch = static_cast<T*>(team.team_shmem().get_shmem_aligned(count * sizeof(T), 16));
#ifdef __CUDA_ARCH__
  __builtin_assume(__isShared(scratch));  // Or the compiler uses slower, generic loads.
#endif
  return scratch;
}

/// Asks for the cache line at `address` to be brought into the second-level cache.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_line([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#elif TEMPLAT_HOST_VECTORS
  __builtin_prefetch(address, 0, 2);
  asm volatile("");  // GCC drops the calls of a function that does nothing else.
#endif
}

/// Hides from CUDA's compiler how an offset was found. It would otherwise find it again in every round of a loop.
KOKKOS_FORCEINLINE_FUNCTION std::int64_t kept_in_register(std::int64_t offset) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(offset));
#endif
  return offset;
}

/// Makes CUDA's compiler load values again from here on, which frees the registers that it would keep them in.
KOKKOS_FORCEINLINE_FUNCTION void forget_loaded_values() {
#ifdef __CUDA_ARCH__
  asm volatile("" ::: "memory");
#endif
}

/// One whose work runs beside that of the default, where the back end has such.
inline ExecutionSpace another_stream() {
#if !TEMPLAT_HOST_VECTORS && KOKKOS_VERSION >= 30700
  return Kokkos::Experimental::partition_space(ExecutionSpace(), std::vector<int>{1})[0];
#else
  return {};
#endif
}

inline void fence() { ExecutionSpace().fence(); }
inline int concurrency() { return ExecutionSpace().concurrency(); }
inline int host_concurrency() { return Kokkos::DefaultHostExecutionSpace().concurrency(); }

/// a * b + c, fused where the hardware has the instruction. The build turns off automatic fusing.
template <typename T>
KOKKOS_FORCEINLINE_FUNCTION T multiply_add(T a, T b, T c) {
#if defined(FP_FAST_FMA) || defined(__FMA__) || defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return std::fma(a, b, c);
#else
  return a * b + c;
#endif
}

template <typename T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

KOKKOS_FORCEINLINE_FUNCTION constexpr std::int64_t divide_up(std::int64_t count, std::int64_t size) {
  return (count + size - 1) / size;
}

template <typename To, typename From>
KOKKOS_FORCEINLINE_FUNCTION To same_bits(From value) {
  static_assert(sizeof(To) == sizeof(From));
  To result;
  memcpy(&result, &value, sizeof(To));
  return result;
}

}  // namespace detail
}  // namespace templat
