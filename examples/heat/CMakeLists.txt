cmake_minimum_required(VERSION 3.22)
project(heat LANGUAGES CXX)

# An installed templat, or with -DTEMPLAT_GIT=URL one that is built here.
if(TEMPLAT_GIT)
  include(FetchContent)
  FetchContent_Declare(templat GIT_REPOSITORY ${TEMPLAT_GIT} GIT_TAG HEAD)
  FetchContent_MakeAvailable(templat)
else()
  find_package(templat REQUIRED)
endif()

add_executable(heat heat.cpp)
target_link_libraries(heat PRIVATE templat::lattice)
