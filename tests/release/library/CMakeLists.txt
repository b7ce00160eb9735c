cmake_minimum_required(VERSION 3.22)
project(public_names LANGUAGES CXX)

find_package(templat 0.1 REQUIRED)

add_executable(public_names public_names.cpp)
target_link_libraries(public_names PRIVATE
  templat::flags templat::core templat::parallel templat::tuning templat::linalg templat::lattice templat::spectral
  templat::io templat::cosmology templat::simulation)
add_custom_command(TARGET public_names POST_BUILD COMMAND templat::templat models)
