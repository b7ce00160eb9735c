option(HDF5_PREFER_PARALLEL "Take a parallel HDF5 where both kinds are installed" ON)
include(${CMAKE_CURRENT_LIST_DIR}/LinkedLibraries.cmake)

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
