find_path(DOCTEST_INCLUDE_DIR doctest/doctest.h REQUIRED)

file(GLOB_RECURSE test_files CONFIGURE_DEPENDS *.cpp)
list(FILTER test_files EXCLUDE REGEX "/(compile_errors|fuzz|unsafe_flags|tests/release)/")
add_executable(templat_tests ${test_files})
target_include_directories(templat_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(templat_tests SYSTEM PRIVATE ${DOCTEST_INCLUDE_DIR})
target_compile_definitions(templat_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(templat_tests PRIVATE templat_library)
# The tests take longer to compile than to run.
target_compile_options(templat_tests PRIVATE $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${TEMPLAT_GPU}>>>:-O1>)
# These models take many steps, and their functions are vectorised only with more optimisation.
set_source_files_properties(physics/inflation_models.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
# They need a precompiled header of their own, since GCC would take its level of optimisation from the library's.
if(TARGET templat_precompiled)
  target_precompile_headers(templat_tests PRIVATE laboratory.hpp support.hpp <complex> <fstream> <random>)
  target_compile_options(templat_tests PRIVATE -fpch-preprocess)
endif()

# Open MPI must be allowed more ranks than cores, and to run as root in a container. The tests start the program
# thousands of times on one node, and pml=ob1 spares each start the search for a network, which takes 0.2 s.
# OpenBLAS would start threads each time, which spin on the other test's core.
set(mpi_environment OMPI_MCA_pml=ob1 OPENBLAS_NUM_THREADS=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMP_PROC_BIND=false OMP_WAIT_POLICY=passive)

# On a GPU, all ranks of all the tests that run at once take turns, which slows each of them.
set(seconds_for_a_test 600)
if(TEMPLAT_GPU)
  set(seconds_for_a_test 1800)
endif()

# Most of these wait for a compiler, or have more ranks than a laptop has cores. scripts/test runs them on request.
set(extended_tests ranks_3 ranks_4 command python_model_files python_examples python_jobs python_advice python_manual
  python_couplings python_combinations install release_models release_programs vectorised)

function(templat_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${mpi_environment}" TIMEOUT ${seconds_for_a_test})
  if(name IN_LIST extended_tests)
    set_tests_properties(${name} PROPERTIES LABELS extended)
  endif()
endfunction()

foreach(ranks 1 2 3 4)
  templat_add_test(ranks_${ranks} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
    $<TARGET_FILE:templat_tests> --test-suite-exclude=long)
  set_tests_properties(ranks_${ranks} PROPERTIES PROCESSORS ${ranks})
  # Several ranks would hold all cores while one waits for the disk, so they keep their files in memory.
  if(ranks GREATER 1 AND IS_DIRECTORY /dev/shm)
    set_property(TEST ranks_${ranks} APPEND PROPERTY ENVIRONMENT TMPDIR=/dev/shm)
  endif()
endforeach()
templat_add_test(long $<TARGET_FILE:templat_tests> --test-suite=long)
# It launches millions of small kernels, and waking threads would take most of its time. So they spin, and it runs alone.
if(OPENMP IN_LIST Kokkos_DEVICES)
  set_tests_properties(long PROPERTIES ENVIRONMENT_MODIFICATION OMP_WAIT_POLICY=set:active RUN_SERIAL ON)
endif()
# These keep a GPU busy, and a kernel waits for a turn of every other process. So they run one after another.
if(TEMPLAT_GPU)
  set_tests_properties(ranks_1 ranks_2 ranks_3 ranks_4 long PROPERTIES RESOURCE_LOCK gpu)
endif()
templat_add_test(command bash runs/command_test.sh $<TARGET_FILE:templat> ${MPIEXEC_EXECUTABLE})
set_tests_properties(command PROPERTIES PROCESSORS 2)
templat_add_test(jobs bash runs/jobs_test.sh $<TARGET_FILE:templat> ${MPIEXEC_EXECUTABLE})
# These files are tests of their own, so that they run side by side.
set(python_parts fluid model_files examples jobs advice inputs manual couplings combinations simulation)
list(JOIN python_parts " and not test_" excluded)
templat_add_test(python bash python/run.sh $<TARGET_FILE:templat> ${MPIEXEC_EXECUTABLE}
  -k "not test_${excluded}")
if(NOT TARGET templat_python)
  list(REMOVE_ITEM python_parts simulation)
endif()
foreach(part IN LISTS python_parts)
  templat_add_test(python_${part} bash python/run.sh $<TARGET_FILE:templat> ${MPIEXEC_EXECUTABLE} -k test_${part})
endforeach()
templat_add_test(install bash runs/install_test.sh ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})

# The promises of the release: see release/README.md. Each model is compiled in only one of these tests.
set(release bash release/run.sh ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER} -k)
templat_add_test(release_runs ${release} "not test_frozen and not test_programs")
templat_add_test(release_models ${release} test_frozen)
templat_add_test(release_programs ${release} test_programs)
# Never built: it shows the frozen C++ files and the examples to clang-tidy.
file(GLOB release_files CONFIGURE_DEPENDS release/*/*.cpp ../examples/*.cpp ../examples/*/*.cpp)
add_library(release_sources OBJECT EXCLUDE_FROM_ALL ${release_files})
target_link_libraries(release_sources PRIVATE templat::simulation)

# The parsers are compiled again here, with the sanitizers. Built only on request: see docs/architecture.md.
add_executable(fuzz_parsers EXCLUDE_FROM_ALL fuzz/parsers.cpp
  ../templat/io/formula.cpp ../templat/io/number_table.cpp ../templat/io/parameters.cpp ../templat/io/text.cpp
  ../templat/model/text/text_model.cpp ../templat/model/text/text_translation.cpp)
# They come from different layers, so their private names would clash in one batch.
set_target_properties(fuzz_parsers PROPERTIES UNITY_BUILD OFF)
target_compile_options(fuzz_parsers PRIVATE -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_definitions(fuzz_parsers PRIVATE _GLIBCXX_ASSERTIONS)
target_link_options(fuzz_parsers PRIVATE -fsanitize=address,undefined)
target_link_libraries(fuzz_parsers PRIVATE templat::simulation)

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND CMAKE_BUILD_TYPE STREQUAL Release AND NOT TEMPLAT_GPU)
  add_executable(reordered_sums unsafe_flags/reordered_sums.cpp)
  target_compile_options(reordered_sums PRIVATE -fassociative-math -fno-signed-zeros)
  target_link_libraries(reordered_sums PRIVATE templat::parallel)
  templat_add_test(reordered_sums $<TARGET_FILE:reordered_sums>)
endif()

add_library(missing_reducer OBJECT EXCLUDE_FROM_ALL compile_errors/missing_reducer.cpp)
target_link_libraries(missing_reducer PRIVATE templat::parallel)
templat_add_test(missing_reducer ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target missing_reducer)
set_tests_properties(missing_reducer PROPERTIES PASS_REGULAR_EXPRESSION "static assert.*this back end lacks that reducer")

add_library(wrong_include OBJECT EXCLUDE_FROM_ALL compile_errors/wrong_include.cpp)
target_link_libraries(wrong_include PRIVATE templat_cosmology)
templat_add_test(wrong_include ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target wrong_include)
set_tests_properties(wrong_include PROPERTIES PASS_REGULAR_EXPRESSION "physics/scalars/force.hpp.*(No such file|not found)")
# Two builds must not run in one tree at once.
set_tests_properties(missing_reducer wrong_include PROPERTIES RESOURCE_LOCK build_tree)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_BUILD_TYPE STREQUAL Release AND NOT TEMPLAT_GPU)
  templat_add_test(vectorised bash runs/vectorised_test.sh ${CMAKE_OBJDUMP} $<TARGET_FILE:templat_library>
    $<TARGET_FILE:templat>)
endif()
