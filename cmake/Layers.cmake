# templat_add_layer(name BELOW layer SOURCES ...) makes the target templat::name.
# A layer sees its own headers through a link in a private include root, and those of the layers it builds on
# through their targets. Including any other layer's header therefore fails to compile.
function(templat_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" BELOW SOURCES)
  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root}/templat)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/templat/${name} ${include_root}/templat/${name} SYMBOLIC)

  list(TRANSFORM layer_SOURCES PREPEND ${name}/)
  add_library(templat_${name} STATIC ${layer_SOURCES})
  add_library(templat::${name} ALIAS templat_${name})
  target_include_directories(templat_${name} PUBLIC
    $<BUILD_INTERFACE:${include_root}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  set_target_properties(templat_${name} PROPERTIES EXPORT_NAME ${name})
  set_property(GLOBAL APPEND PROPERTY templat_layers templat_${name})
  templat_precompile(templat_${name})
  if(layer_BELOW)
    target_link_libraries(templat_${name} PUBLIC templat_${layer_BELOW})
  endif()
endfunction()
