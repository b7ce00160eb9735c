add_executable(templat main.cpp bench.cpp check.cpp info.cpp models.cpp run.cpp tune.cpp scratch_run.cpp
  bench/gemm.cpp bench/lattice.cpp bench/machine.cpp bench/model.cpp bench/report.cpp bench/stream.cpp)
target_include_directories(templat PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(templat SYSTEM PRIVATE ${CLI11_INCLUDE_DIR})
target_link_libraries(templat PRIVATE templat_models)
templat_precompile(templat)
