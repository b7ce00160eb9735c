# The packages whose targets ours link to, for our build and for find_package(templat).
find_package(Kokkos REQUIRED)
if(TARGET trilinos_kokkoscore)
  # Debian's Kokkos::kokkos names an include directory that does not exist.
  get_filename_component(kokkos_headers "${Kokkos_INCLUDE_DIRS}" ABSOLUTE)
  set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${kokkos_headers}")
endif()
if(Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL|OPENACC")
  set(TEMPLAT_GPU ON)
endif()
if(CUDA IN_LIST Kokkos_DEVICES)
  set(TEMPLAT_CUDA ON)
  find_package(CUDAToolkit REQUIRED)
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)

find_package(HDF5 REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
