templat_add_layer(core SOURCES buffer.cpp communicator.cpp environment.cpp log.cpp machine.cpp runtime.cpp)
target_link_libraries(templat_core PUBLIC templat_flags Kokkos::kokkos MPI::MPI_CXX)
set_source_files_properties(core/machine.cpp PROPERTIES COMPILE_DEFINITIONS TEMPLAT_VERSION="${PROJECT_VERSION}")

templat_add_layer(parallel BELOW core SOURCES exact_sum.cpp)

templat_add_layer(tuning BELOW parallel SOURCES
  cache.cpp choices.cpp launch_plans.cpp search.cpp tile_planner.cpp tools.cpp tuner.cpp)
set(build "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_BUILD_TYPE}")
string(SHA1 flags "${CMAKE_CXX_FLAGS} ${TEMPLAT_NATIVE}")
string(SUBSTRING ${flags} 0 8 flags)
set_source_files_properties(tuning/cache.cpp PROPERTIES COMPILE_DEFINITIONS "TEMPLAT_BUILD=\"${build} ${flags}\"")

templat_add_layer(linalg BELOW tuning SOURCES gemm.cpp gemm_direct.cpp gemm_tiled.cpp gemm_vendor.cpp)
if(TEMPLAT_CUDA)
  target_link_libraries(templat_linalg PRIVATE CUDA::cublas)
elseif(TEMPLAT_CBLAS)
  target_compile_definitions(templat_linalg PRIVATE TEMPLAT_CBLAS)
  target_include_directories(templat_linalg SYSTEM PRIVATE ${CBLAS_INCLUDE_DIR})
  target_link_libraries(templat_linalg PRIVATE ${CBLAS_LIBRARY})
endif()

templat_add_layer(lattice BELOW linalg SOURCES block.cpp decomposition.cpp halo.cpp storage.cpp sweep_grid.cpp)

templat_add_layer(spectral BELOW lattice SOURCES shells.cpp transform.cpp)
if(TEMPLAT_CUDA)
  target_sources(templat_spectral PRIVATE spectral/local_fft_cufft.cpp)
  target_link_libraries(templat_spectral PRIVATE CUDA::cufft)
else()
  target_sources(templat_spectral PRIVATE spectral/local_fft_fftw.cpp)
  target_include_directories(templat_spectral SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
  target_link_libraries(templat_spectral PRIVATE ${FFTW_DOUBLE_LIBRARY} ${FFTW_FLOAT_LIBRARY})
endif()

templat_add_layer(io BELOW spectral SOURCES
  checksum.cpp field_file.cpp file_lock.cpp files.cpp formula.cpp growing_file.cpp hdf5.cpp journal.cpp
  number_table.cpp parameters.cpp text.cpp)
target_link_libraries(templat_io PRIVATE HDF5::HDF5)

templat_add_layer(cosmology BELOW io SOURCES
  evolver.cpp expansion.cpp helicities.cpp matter.cpp model_setup.cpp results.cpp scheme.cpp sector.cpp settings.cpp
  potential_table.cpp spectra.cpp spline.cpp stage_update.cpp vacuum.cpp
  defects/global_model.cpp defects/sector.cpp defects/structure.cpp
  extras/dissipation.cpp extras/sector.cpp extras/site_formula.cpp extras/start.cpp
  gauge/charged.cpp gauge/links.cpp gauge/start.cpp gauge/su2.cpp gauge/u1.cpp
  general/drift.cpp general/fields.cpp general/singlets.cpp
  scalars/covariance.cpp scalars/diagnostics.cpp scalars/fields.cpp scalars/mass_matrix.cpp
  scalars/mass_matrix_general.cpp scalars/sector.cpp scalars/start.cpp
  waves/fields.cpp waves/sector.cpp waves/today.cpp)

templat_add_layer(simulation BELOW cosmology SOURCES
  appending.cpp background_rows.cpp background_settings.cpp checkpoint.cpp compiler_process.cpp constraint_watch.cpp
  continuation.cpp defect_settings.cpp diffusion.cpp extra_settings.cpp failure_cause.cpp file_set.cpp forecast.cpp
  generated_model.cpp hdf5_output.cpp identity.cpp inert_keys.cpp key_reference.cpp ledger.cpp model_compiler.cpp
  model_constants.cpp model_file.cpp output_folder.cpp output_settings.cpp outputs.cpp progress.cpp registry.cpp
  request.cpp resolution_watch.cpp resonance.cpp run.cpp run_loop.cpp run_record.cpp sector_settings.cpp settings.cpp
  snapshots.cpp stability.cpp start.cpp start_advice.cpp step_watch.cpp stop_request.cpp table_settings.cpp
  text_model.cpp text_output.cpp text_translation.cpp)
target_link_libraries(templat_simulation PRIVATE ${CMAKE_DL_LIBS})
file(RELATIVE_PATH data_from_bin /prefix/${CMAKE_INSTALL_BINDIR} /prefix/${TEMPLAT_DATA_DIRECTORY})
list(JOIN CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES : system_headers)
set_property(SOURCE simulation/model_compiler.cpp PROPERTY COMPILE_DEFINITIONS
  TEMPLAT_DATA_FROM_BIN="${data_from_bin}" TEMPLAT_DATA="${PROJECT_BINARY_DIR}/share/templat"
  TEMPLAT_SYSTEM_HEADERS="${system_headers}")

# The default preset compiles files in batches, which halves the time for host code. Kernels keep to their own files,
# since the compiler inlines less in a large one.
set_target_properties(templat_parallel templat_linalg templat_lattice templat_spectral templat_cosmology
  PROPERTIES UNITY_BUILD OFF)
