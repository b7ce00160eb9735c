# Parsing Kokkos is over half the time of most files, so it is done once. templat_precompile(target) uses the result.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT TEMPLAT_GPU)
  file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
  add_library(templat_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
  target_link_libraries(templat_precompiled PRIVATE templat_flags templat_kokkos_flags MPI::MPI_CXX)
  target_precompile_headers(templat_precompiled PRIVATE <Kokkos_Core.hpp> <mpi.h> <filesystem> <functional> <map>
    <numbers> <numeric> <optional> <set> <span> <sstream>)
  if(CMAKE_CXX_COMPILER_LAUNCHER STREQUAL TEMPLAT_CCACHE)
    # ccache passes over files with a precompiled header unless it is told this.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${TEMPLAT_CCACHE})
  endif()
endif()

function(templat_precompile target)
  if(TARGET templat_precompiled)
    target_precompile_headers(${target} REUSE_FROM templat_precompiled)
    target_compile_options(${target} PRIVATE -fpch-preprocess)
  endif()
endfunction()
