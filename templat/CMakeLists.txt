# The lattice library, which knows no cosmology.
templat_add_layer(core)
target_link_libraries(templat_core PUBLIC templat_flags templat_kokkos_flags MPI::MPI_CXX)
set_source_files_properties(core/machine.cpp PROPERTIES COMPILE_DEFINITIONS TEMPLAT_VERSION="${PROJECT_VERSION}")

templat_add_layer(parallel USES core HOT vector_functions.cpp)
if(TEMPLAT_LIBMVEC)
  target_link_libraries(templat_parallel PRIVATE mvec)
endif()

templat_add_layer(tuning USES parallel)
set(build "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_BUILD_TYPE}")
string(SHA1 flags "${CMAKE_CXX_FLAGS} ${TEMPLAT_NATIVE}")
string(SUBSTRING ${flags} 0 8 flags)
set_source_files_properties(tuning/cache.cpp PROPERTIES COMPILE_DEFINITIONS "TEMPLAT_BUILD=\"${build} ${flags}\"")

templat_add_layer(linalg USES tuning HOT gemm_direct.cpp gemm_tiled.cpp)
if(TEMPLAT_CUDA)
  target_link_libraries(templat_linalg PRIVATE CUDA::cublas)
elseif(TEMPLAT_CBLAS)
  target_compile_definitions(templat_linalg PRIVATE TEMPLAT_CBLAS)
  target_include_directories(templat_linalg SYSTEM PRIVATE ${CBLAS_INCLUDE_DIR})
  target_link_libraries(templat_linalg PRIVATE ${CBLAS_LIBRARY})
endif()

templat_add_layer(lattice USES linalg HOT block.cpp copy_list.cpp row_pipeline.cpp)

set(other_ffts local_fft_cufft.cpp local_fft_fftw.cpp local_fft_kokkos.cpp)
list(REMOVE_ITEM other_ffts local_fft_${TEMPLAT_FFT}.cpp)
templat_add_layer(spectral USES lattice HOT shells.cpp transform.cpp WITHOUT ${other_ffts})
if(TEMPLAT_FFT STREQUAL cufft)
  target_link_libraries(templat_spectral PRIVATE CUDA::cufft)
elseif(TEMPLAT_FFT STREQUAL kokkos)
  target_link_libraries(templat_spectral PRIVATE KokkosFFT::fft)
else()
  target_include_directories(templat_spectral SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
  target_link_libraries(templat_spectral PRIVATE ${FFTW_DOUBLE_LIBRARY} ${FFTW_FLOAT_LIBRARY})
endif()

templat_add_layer(io USES spectral)
target_link_libraries(templat_io PRIVATE HDF5::HDF5 Threads::Threads)

# The framework.
templat_add_layer(numerics USES lattice)
templat_add_layer(cosmology USES io numerics HOT stepping/drift.cpp stepping/stage_update.cpp)

# The physics. A new kind is one more line here.
templat_add_layer(physics/scalars USES cosmology HOT damping.cpp site_method.cpp)
templat_add_layer(physics/gauge USES physics/scalars HOT coupling_passes.cpp links.cpp su2_axion.cpp)
templat_add_layer(physics/waves USES cosmology HOT wave_fields.cpp)
templat_add_layer(physics/formulas USES physics/gauge HOT interpreter.cpp)
templat_add_layer(physics/defects USES physics/formulas HOT defect_models.cpp defect_sector.cpp core_measures.cpp)
templat_add_layer(physics/inflation USES physics/formulas physics/waves HOT induced_waves.cpp linear_modes.cpp)
templat_add_layer(physics/friction USES physics/formulas)
templat_add_layer(physics/objects USES physics/defects)
templat_add_layer(physics/topology USES physics/gauge)
templat_add_layer(physics/mass_matrix USES physics/inflation HOT matrix_sweep.cpp)

# Models and runs.
templat_add_layer(model USES physics/defects physics/inflation)
target_link_libraries(templat_model PRIVATE ${CMAKE_DL_LIBS})
file(RELATIVE_PATH data_from_library /prefix/${CMAKE_INSTALL_LIBDIR} /prefix/${TEMPLAT_DATA_DIRECTORY})
list(JOIN CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES : system_headers)
set_property(SOURCE model/model_compiler.cpp PROPERTY COMPILE_DEFINITIONS
  TEMPLAT_DATA_FROM_LIBRARY="${data_from_library}" TEMPLAT_DATA="${PROJECT_BINARY_DIR}/share/templat"
  TEMPLAT_SYSTEM_HEADERS="${system_headers}")

templat_add_layer(simulation USES model)

# Physics that is written as a user's would be, against simulation/extending.hpp alone.
templat_add_layer(physics/fluid USES simulation HOT fluxes.cpp)
