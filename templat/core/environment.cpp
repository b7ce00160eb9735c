#include "templat/core/environment.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace templat::detail {

std::string environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string cache_directory() {
  for (const auto& [variable, below] :
       {std::pair{"TEMPLAT_CACHE", ""}, {"XDG_CACHE_HOME", "/templat"}, {"HOME", "/.cache/templat"}})
    if (const std::string root = environment_variable(variable); !root.empty()) return root + below;
  return "";
}

void share_environment(const Communicator& ranks) {
  const auto share = [&](const char* name, std::string value) {
    ranks.broadcast(value);
    value.empty() ? unsetenv(name) : setenv(name, value.c_str(), 1);
  };
  share("TEMPLAT_CACHE", cache_directory());
  for (const char* name :
       {"TEMPLAT_TUNING", "TEMPLAT_GPU_AWARE_MPI", "TEMPLAT_BACKGROUND_SHARE", "OMP_NUM_THREADS", "KOKKOS_NUM_THREADS"})
    share(name, environment_variable(name));
}

int own_share_of_cores(int cores, const Communicator& ranks) {
  const Communicator node = ranks.node();
  int sharing = node.size();
#ifdef __linux__
  cpu_set_t own{};
  sched_getaffinity(0, sizeof(own), &own);
  // As bytes, because nvcc 13.0 fails on a vector of cpu_set_t.
  std::vector<char> all(node.size() * sizeof(own));
  MPI_Allgather(&own, sizeof(own), MPI_BYTE, all.data(), sizeof(own), MPI_BYTE, node.handle());
  sharing = 0;
  for (std::size_t at = 0; at < all.size(); at += sizeof(own)) {
    cpu_set_t common;
    std::memcpy(&common, &all[at], sizeof(own));
    CPU_AND(&common, &common, &own);
    sharing += CPU_COUNT(&common) > 0 ? 1 : 0;
  }
#endif
  return std::max(cores / std::max(sharing, 1), 1);
}

}  // namespace templat::detail
