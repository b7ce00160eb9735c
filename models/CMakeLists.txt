# Each NAME.cpp here is a model. Its example, NAME.in, is compiled in, so the program needs no files beside it.
file(GLOB model_files CONFIGURE_DEPENDS *.cpp)
file(GLOB example_files CONFIGURE_DEPENDS *.in)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${example_files})

set(examples "")
foreach(example_file IN LISTS example_files)
  get_filename_component(name ${example_file} NAME_WE)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp)
    # As escaped bytes, so that no text can become code.
    file(READ ${example_file} text HEX)
    string(HEX "${name}" name)
    string(REGEX REPLACE "(..)" "\\\\x\\1" text "${text}")
    string(REGEX REPLACE "(..)" "\\\\x\\1" name "${name}")
    string(APPEND examples "  registered_models()[\"${name}\"].example = \"${text}\";\n")
  endif()
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/cmake/examples.cpp.in examples.cpp @ONLY)

# An object library, because nothing refers to a model: it registers itself.
add_library(templat_models OBJECT ${model_files} ${CMAKE_CURRENT_BINARY_DIR}/examples.cpp)
get_property(layers GLOBAL PROPERTY templat_layers)
target_link_libraries(templat_models PUBLIC ${layers})
templat_precompile(templat_models)
set_target_properties(templat_models PROPERTIES UNITY_BUILD OFF)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT TEMPLAT_GPU)
  # A site is one long chain of dependent operations. This interleaves neighbouring sites' chains.
  target_compile_options(templat_models PRIVATE -fschedule-insns -fsched-pressure)
endif()
