#include "templat/core/machine.hpp"

#include <sys/resource.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>

#include "templat/core/environment.hpp"
#include "templat/core/errors.hpp"
#include "templat/core/hash.hpp"
#include "templat/core/kokkos.hpp"

#if defined(OPEN_MPI) && (defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP))
#include <mpi-ext.h>
#endif

namespace templat::detail {
namespace {

constexpr double unknown_bytes = std::numeric_limits<double>::infinity();

/// What follows the colon on the first line of `path` that contains `key`.
std::string system_entry(const char* path, const std::string& key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::size_t found = line.find(key);
    if (found == std::string::npos) continue;
    const std::size_t value = line.find_first_not_of(": \t", found + key.size());
    return value == std::string::npos ? "" : line.substr(value);
  }
  return "";
}

double kilobytes_as_bytes(const std::string& entry, double if_missing) {
  return entry.empty() ? if_missing : 1024 * std::stod(entry);
}

double resident_on_host() { return kilobytes_as_bytes(system_entry("/proc/self/status", "VmRSS"), 0); }

struct Gpu {
  std::string name;
  std::string identity;  ///< Differs between the GPUs of a node.
  double free_bytes = unknown_bytes;
};

Gpu this_gpu() {
#if defined(KOKKOS_ENABLE_CUDA)
  cudaDeviceProp properties{};
  cudaGetDeviceProperties(&properties, ExecutionSpace().cuda_device());
  std::size_t free = 0;
  std::size_t total = 0;
  return {properties.name, std::string(properties.uuid.bytes, sizeof(properties.uuid.bytes)),
          cudaMemGetInfo(&free, &total) == cudaSuccess ? static_cast<double>(free) : unknown_bytes};
#elif defined(KOKKOS_ENABLE_HIP)
  hipDeviceProp_t properties{};
  static_cast<void>(hipGetDeviceProperties(&properties, ExecutionSpace().hip_device()));
  std::size_t free = 0;
  std::size_t total = 0;
  return {properties.name, concat(properties.pciDomainID, ":", properties.pciBusID, ":", properties.pciDeviceID),
          hipMemGetInfo(&free, &total) == hipSuccess ? static_cast<double>(free) : unknown_bytes};
#elif defined(KOKKOS_ENABLE_SYCL)
  const sycl::device device = ExecutionSpace().sycl_queue().get_device();
  // Standard SYCL tells only the size of the memory.
  auto bytes = static_cast<double>(device.get_info<sycl::info::device::global_mem_size>());
#ifdef SYCL_EXT_INTEL_DEVICE_INFO
  if (device.has(sycl::aspect::ext_intel_free_memory))
    bytes = static_cast<double>(device.get_info<sycl::ext::intel::info::device::free_memory>());
#endif
  // A launcher may show each rank a device of its own, under the same number.
  return {device.get_info<sycl::info::device::name>(),
          concat(Kokkos::device_id(), " ", environment_variable("ZE_AFFINITY_MASK"), " ",
                 environment_variable("ONEAPI_DEVICE_SELECTOR")),
          bytes};
#else
  return {};
#endif
}

/// The lowest memory limit on the way up from a control group: batch systems and containers set these.
double control_group_limit(const std::string& root, std::filesystem::path group, const char* file) {
  double lowest = unknown_bytes;
  for (;; group = group.parent_path()) {
    double limit = 0;
    if (std::ifstream(root + (group / file).string()) >> limit) lowest = std::min(lowest, limit);
    if (group == group.parent_path()) return lowest;
  }
}

/// What `ulimit -v` and `ulimit -d` leave to this process.
double bytes_under_process_limits() {
  // A run maps about this much beside its arrays, for MPI, HDF5 and the plans of FFTW.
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

double control_group_bytes() {
  return std::min(control_group_limit("/sys/fs/cgroup", system_entry("/proc/self/cgroup", "0::"), "memory.max"),
                  control_group_limit("/sys/fs/cgroup/memory", system_entry("/proc/self/cgroup", ":memory:"),
                                      "memory.limit_in_bytes"));
}

/// This rank's share of the host's free memory, if it has `taken` so much of its control group's.
double free_on_host(const Communicator& ranks, double taken) {
  const double sharing = ranks.node().size();
  return std::min({kilobytes_as_bytes(system_entry("/proc/meminfo", "MemAvailable"), unknown_bytes) / sharing,
                   control_group_bytes() / sharing - taken, bytes_under_process_limits()});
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
  const std::string name = on_gpu ? this_gpu().name : system_entry("/proc/cpuinfo", "model name");
  return name.empty() ? "unknown" : name;
}

std::string processor_features() {
  // The first is the name on x86, and the second on Arm.
  return system_entry("/proc/cpuinfo", "flags") + system_entry("/proc/cpuinfo", "Features");
}

bool mpi_reads_gpu_memory() {
  if (!on_gpu) return false;
  if (const std::string choice = environment_variable("TEMPLAT_GPU_AWARE_MPI"); !choice.empty()) return choice == "1";
  int is_aware = 0;
#if defined(KOKKOS_ENABLE_CUDA) && defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  is_aware = MPIX_Query_cuda_support();
#elif defined(KOKKOS_ENABLE_HIP) && defined(MPIX_ROCM_AWARE_SUPPORT) && MPIX_ROCM_AWARE_SUPPORT
  is_aware = MPIX_Query_rocm_support();
#elif defined(KOKKOS_ENABLE_CUDA) && defined(MPIX_GPU_SUPPORT_CUDA)
  MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &is_aware);
#elif defined(KOKKOS_ENABLE_HIP) && defined(MPIX_GPU_SUPPORT_HIP)
  MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, &is_aware);
#endif
  return is_aware == 1;
}

double resident_bytes() { return on_gpu ? 0 : resident_on_host(); }

double free_bytes_per_rank(const Communicator& ranks) {
  if (!on_gpu) return -ranks.max(-free_on_host(ranks, 0));
  const Gpu gpu = this_gpu();
  return -ranks.max(-gpu.free_bytes / ranks.node().split(static_cast<int>(hash_text(gpu.identity) >> 33)).size());
}

double free_host_bytes_per_rank(const Communicator& ranks) {
  return -ranks.max(-free_on_host(ranks, resident_on_host()));
}

double room_for_shared_memory() {
  double room = bytes_under_process_limits();
  if (struct statvfs memory{}; statvfs("/dev/shm", &memory) == 0 && memory.f_blocks > 0)
    room = std::min(room, static_cast<double>(memory.f_bavail) * static_cast<double>(memory.f_frsize));
  if (rlimit file{}; getrlimit(RLIMIT_FSIZE, &file) == 0 && file.rlim_cur != RLIM_INFINITY)
    room = std::min(room, static_cast<double>(file.rlim_cur));
  return room;
}

}  // namespace templat::detail
