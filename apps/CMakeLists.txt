add_executable(templat main.cpp bench.cpp check.cpp info.cpp keys.cpp models.cpp python.cpp run.cpp tune.cpp
  scratch_run.cpp bench/gemm.cpp bench/lattice.cpp bench/machine.cpp bench/model.cpp
  bench/report.cpp bench/stream.cpp)
target_include_directories(templat PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(templat SYSTEM PRIVATE ${CLI11_INCLUDE_DIR})
target_link_libraries(templat PRIVATE templat_models)
templat_precompile(templat)

include(GNUInstallDirs)
set(python_directory ${CMAKE_INSTALL_DATADIR}/templat/python)
file(RELATIVE_PATH python_from_bin /prefix/${CMAKE_INSTALL_BINDIR} /prefix/${python_directory})
set_source_files_properties(python.cpp PROPERTIES COMPILE_DEFINITIONS
  "TEMPLAT_PYTHON_FROM_BIN=\"${python_from_bin}\";TEMPLAT_PYTHON_SOURCE=\"${CMAKE_CURRENT_SOURCE_DIR}/python\"")
set_target_properties(templat PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS templat)
install(DIRECTORY python/ DESTINATION ${python_directory} USE_SOURCE_PERMISSIONS
  PATTERN __pycache__ EXCLUDE PATTERN .*_cache EXCLUDE)
