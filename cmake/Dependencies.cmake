find_package(Kokkos REQUIRED)
if(TARGET trilinos_kokkoscore)
  # Debian's Kokkos::kokkos names an include directory that does not exist.
  get_filename_component(kokkos_headers "${Kokkos_INCLUDE_DIRS}" ABSOLUTE)
  set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${kokkos_headers}")
endif()
if(CUDA IN_LIST Kokkos_DEVICES)
  set(TEMPLAT_CUDA ON)
  find_package(CUDAToolkit REQUIRED)
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)

option(HDF5_PREFER_PARALLEL "Take a parallel HDF5 where both kinds are installed" ON)
find_package(HDF5 REQUIRED COMPONENTS C)

if(NOT TEMPLAT_CUDA)
  find_path(FFTW_INCLUDE_DIR fftw3.h REQUIRED)
  find_library(FFTW_DOUBLE_LIBRARY fftw3 REQUIRED)
  find_library(FFTW_FLOAT_LIBRARY fftw3f REQUIRED)
endif()

# Optional. Its kernels work on host memory.
if(NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL|OPENACC")
  find_path(CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas)
  find_library(CBLAS_LIBRARY NAMES openblas cblas)
  if(CBLAS_INCLUDE_DIR AND CBLAS_LIBRARY)
    set(TEMPLAT_CBLAS ON)
  endif()
endif()

find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp REQUIRED)
