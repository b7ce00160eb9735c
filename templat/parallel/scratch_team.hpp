#pragma once

// Teams that may use all the fast scratch memory of a multiprocessor. Kokkos gives a CUDA team 48 KiB at most, which is
// a fifth of what an H100 has, so there they are launched directly.
//
// A kernel goes through its lanes with `for (int lane = team.first_lane(); lane < team.end_lane(); ++lane)` between its
// barriers, and keeps what a lane needs across a barrier in a PerLane. On a GPU a thread is one lane. On a CPU one
// thread takes them all in turn, which lets the tests run these kernels there.

#include <string>
#include <vector>

#include "templat/core/errors.hpp"
#include "templat/core/kokkos.hpp"

namespace templat::detail {

struct ScratchTeam {
  int position;  ///< Among the teams.
  int thread;
  int lanes;
  void* scratch;
  const Team* of_kokkos;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int first_lane() const { return thread; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int end_lane() const { return on_gpu ? thread + 1 : lanes; }

  // As in a Kokkos team.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int team_rank() const { return thread; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int team_size() const { return on_gpu ? lanes : 1; }
  KOKKOS_FORCEINLINE_FUNCTION void team_barrier() const {
#ifdef __CUDA_ARCH__
    __syncthreads();
#else
    of_kokkos->team_barrier();
#endif
  }
};

/// Unlike that of a Kokkos team, every call gives the same memory.
template <typename T>
KOKKOS_FORCEINLINE_FUNCTION T* team_scratch(const ScratchTeam& team, std::size_t /*count*/ = 0) {
  return static_cast<T*>(team.scratch);
}

template <typename Value>
class PerLane {
 public:
#if TEMPLAT_HOST_VECTORS
  explicit PerLane(const ScratchTeam& team) : values_(team.lanes) {}
  Value& operator[](int lane) { return values_[lane]; }

 private:
  std::vector<Value> values_;
#else
  KOKKOS_FORCEINLINE_FUNCTION explicit PerLane(const ScratchTeam& /*team*/) {}
  KOKKOS_FORCEINLINE_FUNCTION Value& operator[](int /*lane*/) { return value_; }

 private:
  Value value_{};
#endif
};

struct TeamLaunch {
  std::int64_t teams;
  int lanes;
  std::size_t scratch_bytes;
};

#ifdef KOKKOS_ENABLE_CUDA

/// Loads on their way wait in the first-level cache, which is what the scratch memory leaves. So a seventh stays free.
inline std::int64_t team_scratch_limit() {
  return static_cast<std::int64_t>(ExecutionSpace().cuda_device_prop().sharedMemPerBlockOptin) * 6 / 7;
}

template <int MostLanes, int ResidentTeams, typename Kernel>
__global__ void __launch_bounds__(MostLanes, ResidentTeams) run_scratch_team(const __grid_constant__ Kernel kernel) {
  extern __shared__ __align__(16) char scratch_of_team[];
  kernel(ScratchTeam{static_cast<int>(blockIdx.x), static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x),
                     scratch_of_team, nullptr});
}

/// `ResidentTeams` of `MostLanes` each must fit on a multiprocessor, which caps the kernel's registers.
template <int MostLanes, int ResidentTeams, typename Kernel>
void launch_scratch_teams(const std::string& label, const TeamLaunch& launch, const Kernel& kernel) {
  const auto require = [&](cudaError_t result) {
    if (result != cudaSuccess) throw RunError("the GPU cannot launch ", label, ": ", cudaGetErrorString(result), ".");
  };
  const auto function = run_scratch_team<MostLanes, ResidentTeams, Kernel>;
  static const cudaError_t allowed = cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                          static_cast<int>(team_scratch_limit()));
  require(allowed);
  std::uint64_t for_tools = 0;
  Kokkos::Tools::beginParallelFor(label, 0, &for_tools);
  function<<<static_cast<unsigned>(launch.teams), launch.lanes, launch.scratch_bytes, ExecutionSpace().cuda_stream()>>>(
      kernel);
  require(cudaGetLastError());
  Kokkos::Tools::endParallelFor(for_tools);
}

#else

/// A CPU loads whole vectors, also at the end of the memory.
inline constexpr std::size_t scratch_margin = 128;

inline std::int64_t team_scratch_limit() { return TeamPolicy::scratch_size_max(0) - 2 * std::int64_t{scratch_margin}; }

template <typename Kernel>
struct RunScratchTeam {
  Kernel kernel;
  TeamLaunch launch;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    kernel(ScratchTeam{team.league_rank(), team.team_rank(), launch.lanes,
                       team_scratch<char>(team, launch.scratch_bytes), &team});
  }
};

template <int MostLanes, int ResidentTeams, typename Kernel>
void launch_scratch_teams(const std::string& label, const TeamLaunch& launch, const Kernel& kernel) {
  Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<MostLanes, ResidentTeams>> policy(
      static_cast<int>(launch.teams), on_gpu ? launch.lanes : 1);
  policy.set_scratch_size(0, Kokkos::PerTeam(launch.scratch_bytes + scratch_margin));
  Kokkos::parallel_for(label, lightweight(policy), RunScratchTeam<Kernel>{kernel, launch});
}

#endif

}  // namespace templat::detail
