#include "templat/core/runtime.hpp"

#include <mpi.h>

#include <cstdlib>

#include "templat/core/communicator.hpp"
#include "templat/core/kokkos.hpp"

namespace templat {

Runtime::Runtime(int& argc, char**& argv, detail::Kernels kernels) {
  int mpi_running = 0;
  MPI_Initialized(&mpi_running);
  if (mpi_running == 0) {
    // Without mpirun, Open MPI would start a daemon, which is slow and needs ssh.
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    int thread_support = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
    started_mpi_ = true;
  }
  if (kernels == detail::Kernels::yes && !Kokkos::is_initialized()) {
    // Kokkos deals the GPUs of a node to its ranks, if the launcher's variables tell it their places. These do.
    if (on_gpu && started_mpi_) {
      const Communicator node = Communicator().node();
      setenv("MPI_LOCALRANKID", std::to_string(node.rank()).c_str(), 0);
      setenv("MPI_LOCALNRANKS", std::to_string(node.size()).c_str(), 0);
    }
    Kokkos::initialize(argc, argv);
    started_kokkos_ = true;
  }
}

Runtime::~Runtime() {
  if (started_kokkos_) Kokkos::finalize();
  if (started_mpi_) MPI_Finalize();
}

}  // namespace templat
