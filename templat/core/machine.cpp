#include "templat/core/machine.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>

#include "templat/core/environment.hpp"
#include "templat/core/errors.hpp"
#include "templat/core/hash.hpp"
#include "templat/core/kokkos.hpp"

#if defined(OPEN_MPI) && defined(KOKKOS_ENABLE_CUDA)
#include <mpi-ext.h>
#endif

namespace templat::detail {
namespace {

constexpr double unknown_bytes = std::numeric_limits<double>::infinity();

/// What follows the colon on the first line of `path` that contains `key`.
[[maybe_unused]] std::string system_entry(const char* path, const std::string& key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::size_t found = line.find(key);
    if (found == std::string::npos) continue;
    const std::size_t value = line.find_first_not_of(": \t", found + key.size());
    return value == std::string::npos ? "" : line.substr(value);
  }
  return "";
}

#ifdef KOKKOS_ENABLE_CUDA
cudaDeviceProp gpu_properties() {
  cudaDeviceProp properties{};
  cudaGetDeviceProperties(&properties, ExecutionSpace().cuda_device());
  return properties;
}
#endif

/// The lowest memory limit on the way up from a control group: batch systems and containers set these.
[[maybe_unused]] double control_group_limit(const std::string& root, std::filesystem::path group, const char* file) {
  double lowest = unknown_bytes;
  for (;; group = group.parent_path()) {
    double limit = 0;
    if (std::ifstream(root + (group / file).string()) >> limit) lowest = std::min(lowest, limit);
    if (group == group.parent_path()) return lowest;
  }
}

/// What `ulimit -v` and `ulimit -d` leave to this process.
[[maybe_unused]] double bytes_under_process_limits() {
  // A run maps about this much beside its arrays, for MPI-IO, HDF5 and the plans of FFTW.
  constexpr double mapped_later = 48e6;
  double least = unknown_bytes;
  for (const auto& [resource, used] : {std::pair{RLIMIT_AS, "VmSize"}, {RLIMIT_DATA, "VmData"}}) {
    rlimit limit{};
    const std::string kilobytes = system_entry("/proc/self/status", used);
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY && !kilobytes.empty())
      least = std::min(least, static_cast<double>(limit.rlim_cur) - 1024 * std::stod(kilobytes) - mapped_later);
  }
  return std::max(least, 0.0);
}

}  // namespace

std::string version() { return TEMPLAT_VERSION; }

std::string kokkos_version() {
  return concat(KOKKOS_VERSION / 10000, ".", KOKKOS_VERSION / 100 % 100, ".", KOKKOS_VERSION % 100);
}

std::string backend_name() { return ExecutionSpace::name(); }
bool runs_on_gpu() { return on_gpu; }
int host_threads() { return host_concurrency(); }

std::string device_name() {
#ifdef KOKKOS_ENABLE_CUDA
  return gpu_properties().name;
#else
  const std::string name = on_gpu ? "" : system_entry("/proc/cpuinfo", "model name");
  return name.empty() ? "unknown" : name;
#endif
}

std::string processor_features() {
  // The first is the name on x86, and the second on Arm.
  return system_entry("/proc/cpuinfo", "flags") + system_entry("/proc/cpuinfo", "Features");
}

bool mpi_reads_device_memory() {
  if (!on_gpu) return true;
  if (const std::string choice = environment_variable("TEMPLAT_GPU_AWARE_MPI"); !choice.empty()) return choice == "1";
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

double resident_bytes() {
  const std::string kilobytes = on_gpu ? "" : system_entry("/proc/self/status", "VmRSS");
  return kilobytes.empty() ? 0 : 1024 * std::stod(kilobytes);
}

double free_bytes_per_rank(const Communicator& ranks) {
  Communicator sharing = ranks.node();
  double free_bytes = unknown_bytes;
#ifdef KOKKOS_ENABLE_CUDA
  const cudaUUID_t gpu = gpu_properties().uuid;
  sharing = sharing.split(static_cast<int>(hash_text({gpu.bytes, sizeof(gpu.bytes)}) >> 33));
  std::size_t free_on_gpu = 0;
  std::size_t total_on_gpu = 0;
  if (cudaMemGetInfo(&free_on_gpu, &total_on_gpu) == cudaSuccess) free_bytes = static_cast<double>(free_on_gpu);
#else
  const std::string kilobytes = system_entry("/proc/meminfo", "MemAvailable");
  if (!on_gpu && !kilobytes.empty())
    free_bytes =
        std::min({1024 * std::stod(kilobytes),
                  control_group_limit("/sys/fs/cgroup", system_entry("/proc/self/cgroup", "0::"), "memory.max"),
                  control_group_limit("/sys/fs/cgroup/memory", system_entry("/proc/self/cgroup", ":memory:"),
                                      "memory.limit_in_bytes")});
#endif
  return -ranks.max(-std::min(free_bytes / sharing.size(), on_gpu ? unknown_bytes : bytes_under_process_limits()));
}

}  // namespace templat::detail
