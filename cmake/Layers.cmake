# templat_add_layer(FOLDER USES folder ... [HOT file ...]) compiles all sources of templat/FOLDER into the library.
# A folder sees its own headers through a link in a private include root, and those of the folders that it uses through
# their targets. Including any other header therefore fails to compile.
# The default preset compiles a folder's files in batches. HOT files are compiled alone, since they hold the kernels of
# a step or a measurement, and the compiler inlines less in a large file.
function(templat_add_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;HOT;WITHOUT")
  string(REPLACE / _ target templat_${folder})
  set(include_root ${PROJECT_BINARY_DIR}/layers/${target})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${include_root}/templat/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/templat/${folder} ${include_root}/templat/${folder} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp)
  list(TRANSFORM layer_WITHOUT PREPEND ${folder}/)
  list(REMOVE_ITEM sources ${layer_WITHOUT})
  list(TRANSFORM layer_HOT PREPEND ${folder}/)
  set_property(SOURCE ${layer_HOT} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  add_library(${target} OBJECT ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 16)
  target_include_directories(${target} PUBLIC ${include_root})
  templat_precompile(${target})

  list(TRANSFORM layer_USES REPLACE / _)
  list(TRANSFORM layer_USES PREPEND templat_)
  target_link_libraries(${target} PUBLIC ${layer_USES})
  set_property(GLOBAL APPEND PROPERTY templat_layers ${target})
endfunction()
