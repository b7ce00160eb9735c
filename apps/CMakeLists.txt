add_executable(templat main.cpp bench.cpp check.cpp info.cpp keys.cpp models.cpp new.cpp python.cpp run.cpp tune.cpp
  scratch_run.cpp bench/gemm.cpp bench/lattice.cpp bench/machine.cpp bench/model.cpp
  bench/report.cpp bench/stream.cpp)
target_include_directories(templat PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(templat SYSTEM PRIVATE ${CLI11_INCLUDE_DIR})
target_link_libraries(templat PRIVATE templat_models)
templat_precompile(templat)
set_target_properties(templat PROPERTIES UNITY_BUILD OFF)
# A compiled model file finds the library in the program, which must therefore hold all of it.
get_property(layers GLOBAL PROPERTY templat_layers)
foreach(layer IN LISTS layers)
  target_sources(templat PRIVATE $<TARGET_OBJECTS:${layer}>)
endforeach()
set_target_properties(templat PROPERTIES ENABLE_EXPORTS ON INSTALL_RPATH_USE_LINK_PATH ON)
add_executable(templat::templat ALIAS templat)
