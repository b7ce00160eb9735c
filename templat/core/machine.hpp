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

/// Whether MPI takes pointers to device memory. TEMPLAT_GPU_AWARE_MPI=0 or 1 overrides what the library reports.
bool mpi_reads_device_memory();

/// The bytes of kernel memory that each rank can still take: the least over all ranks. Collective.
double free_bytes_per_rank(const Communicator& ranks);

/// What this process holds already in the memory that kernels use: on a CPU its libraries, and on a GPU next to
/// nothing.
double resident_bytes();

}  // namespace templat::detail
