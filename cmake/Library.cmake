# The one shared library, which holds every layer and the shipped models.
get_property(layers GLOBAL PROPERTY templat_layers)
add_library(templat_library SHARED)
target_link_libraries(templat_library PRIVATE $<BUILD_INTERFACE:templat_models> PUBLIC templat_flags MPI::MPI_CXX)
foreach(layer IN LISTS layers)
  target_sources(templat_library PRIVATE $<TARGET_OBJECTS:${layer}>)
endforeach()
target_include_directories(templat_library INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(templat_library PROPERTIES OUTPUT_NAME templat EXPORT_NAME library
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib INSTALL_RPATH_USE_LINK_PATH ON)

# A process must hold one Kokkos, with all that a model file may call. So a static Kokkos goes whole into the library.
# One that is not position-independent cannot, and goes whole into each program instead.
if(kokkos_archives)
  # One object file stands for the archives, since nvcc moves a --whole-archive to where it would link them twice.
  set(whole_kokkos ${PROJECT_BINARY_DIR}/kokkos.o)
  execute_process(COMMAND ${CMAKE_LINKER} -r --whole-archive ${kokkos_archives} -o ${whole_kokkos}.new
    COMMAND_ERROR_IS_FATAL ANY)
  file(COPY_FILE ${whole_kokkos}.new ${whole_kokkos} ONLY_IF_DIFFERENT)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kokkos_archives})
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  try_compile(TEMPLAT_HOLDS_KOKKOS ${PROJECT_BINARY_DIR}/kokkos_in_library ${PROJECT_BINARY_DIR}/empty.cpp
    LINK_OPTIONS -shared LINK_LIBRARIES ${whole_kokkos})
  if(TEMPLAT_HOLDS_KOKKOS)
    target_sources(templat_library PRIVATE ${whole_kokkos})
  else()
    message(STATUS "Kokkos is static and not position-independent, so only a program that links it can load libtemplat")
    install(FILES ${whole_kokkos} DESTINATION ${CMAKE_INSTALL_LIBDIR}/templat)
    target_sources(templat_library INTERFACE
      $<BUILD_INTERFACE:${whole_kokkos}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_LIBDIR}/templat/kokkos.o>)
    target_link_options(templat_library INTERFACE LINKER:--export-dynamic)
  endif()
endif()
if(kokkos_archives AND NOT TEMPLAT_HOLDS_KOKKOS)
  target_link_libraries(templat_library INTERFACE Kokkos::kokkos)
else()
  target_link_libraries(templat_library PUBLIC Kokkos::kokkos)
endif()

# A project asks for the layer that it uses, and gets the library.
foreach(name IN LISTS public_layers)
  add_library(templat_public_${name} INTERFACE)
  target_link_libraries(templat_public_${name} INTERFACE templat_library)
  set_target_properties(templat_public_${name} PROPERTIES EXPORT_NAME ${name})
  add_library(templat::${name} ALIAS templat_public_${name})
endforeach()
