#pragma once

#include <string>

#include "templat/core/communicator.hpp"

namespace templat::detail {

std::string version();
std::string kokkos_version();
/// "Serial", "OpenMP", "Cuda", ...
std::string backend_name();
/// The model of the GPU or processor that runs the kernels.
std::string device_name();
/// The instruction sets of the host's processor, with blanks between.
std::string processor_features();
bool runs_on_gpu();
int host_threads();

/// Whether kernels run on a GPU whose memory MPI can read. TEMPLAT_GPU_AWARE_MPI=0 or 1 overrides what MPI reports.
bool mpi_reads_gpu_memory();

/// The bytes of kernel memory that each rank can still take: the least over all ranks. Collective.
double free_bytes_per_rank(const Communicator& ranks);
/// The same for the memory of the host, beside what the rank holds already.
double free_host_bytes_per_rank(const Communicator& ranks);
/// The most that the ranks of this node can share in one window of MPI.
double room_for_shared_memory();

/// What this process holds already in the memory that kernels use: on a CPU its libraries, and on a GPU next to
/// nothing.
double resident_bytes();

}  // namespace templat::detail
