# What a run needs to compile a model, and the installation and its package.
include(CMakePackageConfigHelpers)

# The command that compiles the shipped models, one word a line, without our own warnings and include paths.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
separate_arguments(base_flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}")
set(property "$<TARGET_PROPERTY:templat_models")
set(includes "$<FILTER:$<REMOVE_DUPLICATES:${property},INCLUDE_DIRECTORIES>>,EXCLUDE,^/usr/include/?$|/include/(core|parallel|tuning|linalg|lattice|spectral|io|cosmology|simulation)$>")
set(model_command ${CMAKE_CXX_COMPILER} ${base_flags} -std=c++20 -shared -fPIC
  "$<FILTER:${property},COMPILE_OPTIONS>,EXCLUDE,^-W[a-z]+(-|$)|pch>"
  "-D$<JOIN:TEMPLAT_MODEL_FILE$<SEMICOLON>${property},COMPILE_DEFINITIONS>,\n-D>"
  "-isystem\n$<JOIN:/usr/local/include$<SEMICOLON>${includes},\n-isystem\n>")
if(TEMPLAT_CUDA AND NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
  list(APPEND model_command -cudart shared)
endif()
file(RELATIVE_PATH headers_from_data /prefix/${TEMPLAT_DATA_DIRECTORY} /prefix/${CMAKE_INSTALL_INCLUDEDIR})
foreach(place IN ITEMS "share/templat|${PROJECT_SOURCE_DIR}" "to_install|@DATA@/${headers_from_data}")
  string(REGEX MATCH "^([^|]*)\\|(.*)$" place "${place}")
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/${CMAKE_MATCH_1}/model-command.txt
    CONTENT "$<JOIN:${model_command},\n>\n-isystem\n${CMAKE_MATCH_2}\n" CONDITION $<COMPILE_LANGUAGE:CXX>)
endforeach()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/templat)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/share/templat/examples SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/apps/python ${PROJECT_BINARY_DIR}/share/templat/python SYMBOLIC)

get_property(layers GLOBAL PROPERTY templat_layers)
set_target_properties(templat_flags PROPERTIES EXPORT_NAME flags)
install(TARGETS templat templat_flags ${layers} EXPORT templat)
install(EXPORT templat NAMESPACE templat:: FILE templat-targets.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/templat)
install(DIRECTORY templat DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} FILES_MATCHING PATTERN *.hpp)
install(DIRECTORY apps/python examples docs DESTINATION ${TEMPLAT_DATA_DIRECTORY} USE_SOURCE_PERMISSIONS
  PATTERN __pycache__ EXCLUDE PATTERN .*_cache EXCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/to_install/model-command.txt README.md AUTHORS.md LICENSE
  DESTINATION ${TEMPLAT_DATA_DIRECTORY})

configure_file(cmake/templat-config.cmake.in templat-config.cmake @ONLY)
write_basic_package_version_file(templat-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/templat-config.cmake ${PROJECT_BINARY_DIR}/templat-config-version.cmake
  cmake/LinkedLibraries.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/templat)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_PACKAGE_CONTACT "The templat authors")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Lattice simulations of the early universe")
  set(CPACK_PACKAGE_DESCRIPTION "Scalar and gauge fields in an expanding box, with gravitational waves and defects.")
  # The headers are needed too, since a model is compiled where it is run.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, libopenmpi-dev, libfftw3-dev, libhdf5-openmpi-dev, libopenblas-dev, \
libkokkos-dev | libtrilinos-kokkos-dev, python3-numpy, python3-h5py, python3-matplotlib")
  include(CPack)
endif()
