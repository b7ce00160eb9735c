cmake_minimum_required(VERSION 3.22)

find_program(TEMPLAT_CCACHE ccache)
if(TEMPLAT_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${TEMPLAT_CCACHE})
endif()

# C is enabled because FindHDF5 probes with it.
project(templat VERSION 0.1.0 LANGUAGES C CXX)

option(TEMPLAT_NATIVE "Use every instruction of the building machine's processor" ON)
option(TEMPLAT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TEMPLAT_WARNINGS_AS_ERRORS "Stop at a compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(GNUInstallDirs)
set(TEMPLAT_DATA_DIRECTORY ${CMAKE_INSTALL_DATADIR}/templat)
include(cmake/Dependencies.cmake)
include(cmake/CompilerFlags.cmake)
include(cmake/PrecompiledHeader.cmake)
include(cmake/Layers.cmake)

add_subdirectory(templat)
add_subdirectory(models)
add_subdirectory(apps)
include(cmake/Install.cmake)
if(TEMPLAT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
