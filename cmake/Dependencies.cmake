option(HDF5_PREFER_PARALLEL "Take a parallel HDF5 where both kinds are installed" ON)
include(${CMAKE_CURRENT_LIST_DIR}/LinkedLibraries.cmake)

# The layers are compiled with Kokkos's flags, but do not link it: cmake/Library.cmake decides where it goes.
add_library(templat_kokkos_flags INTERFACE)
foreach(kind INCLUDE_DIRECTORIES SYSTEM_INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS COMPILE_FEATURES)
  set_property(TARGET templat_kokkos_flags PROPERTY INTERFACE_${kind} $<TARGET_PROPERTY:Kokkos::kokkos,INTERFACE_${kind}>)
endforeach()
target_include_directories(templat_kokkos_flags SYSTEM INTERFACE
  $<TARGET_PROPERTY:Kokkos::kokkos,INTERFACE_INCLUDE_DIRECTORIES>)
set(kokkos_archives "")
foreach(part Kokkos::kokkoscore Kokkos::kokkoscontainers)
  if(TARGET ${part})
    get_target_property(type ${part} TYPE)
    get_target_property(imported ${part} IMPORTED)
    if(type STREQUAL STATIC_LIBRARY AND imported)
      get_target_property(archive ${part} LOCATION)
      list(APPEND kokkos_archives ${archive})
    endif()
  endif()
endforeach()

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

# Optional. It has all the functions since glibc 2.35, and only GCC calls them from a loop that it vectorises.
if(NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL|OPENACC")
  if(TEMPLAT_VECTOR_FUNCTIONS AND CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    include(CheckLibraryExists)
    check_library_exists(mvec _ZGVbN2v_expm1 "" TEMPLAT_HAS_LIBMVEC)
    set(TEMPLAT_LIBMVEC ${TEMPLAT_HAS_LIBMVEC})
  endif()
  if(NOT TEMPLAT_LIBMVEC)
    message(STATUS "Functions such as tanh will be scalar, and potentials with them several times slower. "
      "Vector ones need GCC on x86-64, glibc 2.35 or later, and TEMPLAT_VECTOR_FUNCTIONS=ON")
  endif()
endif()

find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp REQUIRED)
