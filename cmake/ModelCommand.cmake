# Writes model-command.txt, the command with which a run compiles a model file, one word a line. It is that of the
# shipped models, without our own warnings and include paths.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
separate_arguments(base_flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}")
set(property "$<TARGET_PROPERTY:templat_models")
set(includes "$<FILTER:$<REMOVE_DUPLICATES:${property},INCLUDE_DIRECTORIES>>,EXCLUDE,^/usr/include/?$|/layers/templat_[a-z_]+$>")
set(options "${property},COMPILE_OPTIONS>")
# Newer CMakes give OpenMP's flags in one string, behind a mark that only they understand.
if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.27)
  set(options "$<LIST:TRANSFORM,$<LIST:TRANSFORM,${options},REPLACE, ,$<SEMICOLON>,REGEX,^SHELL:>,REPLACE,^SHELL:,>")
endif()
set(model_command ${CMAKE_CXX_COMPILER} ${base_flags} -std=c++20 -shared
  "$<FILTER:${options},EXCLUDE,^-W[a-z]+(-|$)|pch>"
  "-D$<JOIN:TEMPLAT_MODEL_FILE$<SEMICOLON>${property},COMPILE_DEFINITIONS>,$<SEMICOLON>-D>"
  -isystem "$<JOIN:/usr/local/include$<SEMICOLON>${includes},$<SEMICOLON>-isystem$<SEMICOLON>>")
if(TEMPLAT_CUDA AND NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
  list(APPEND model_command -cudart shared)
elseif(Kokkos_DEVICES MATCHES "HIP|SYCL")
  # These back ends make the device's code as they link, with flags of their own.
  list(APPEND model_command "$<TARGET_PROPERTY:Kokkos::kokkoscore,INTERFACE_LINK_OPTIONS>")
endif()

function(templat_write_model_command directory)
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/${directory}/model-command.txt
    CONTENT "$<JOIN:${model_command};${ARGN},\n>\n" CONDITION $<COMPILE_LANGUAGE:CXX>)
endfunction()

# A program that runs from its build tree finds model.hpp precompiled, for double precision. GCC passes over it for any
# other flags or processor. It is too large to install.
set(own_headers -isystem ${PROJECT_SOURCE_DIR})
if(TARGET templat_precompiled)
  set(folder ${PROJECT_BINARY_DIR}/precompiled_model)
  set(result ${folder}/templat/simulation/model.hpp.gch)
  # A second #include looks for the header itself, beside the precompiled one.
  file(CONFIGURE OUTPUT ${folder}/templat/simulation/model.hpp CONTENT "#include_next <templat/simulation/model.hpp>\n")
  file(CONFIGURE OUTPUT ${folder}/source.hpp CONTENT "#include <templat/simulation/model.hpp>\n")
  # Through a file, because a custom command would drop the flags that are for C++ alone, such as OpenMP's.
  templat_write_model_command(precompiled_model ${own_headers} -DTEMPLAT_ONLY_PRECISION=double
    -x c++-header -c ${folder}/source.hpp -MD -MF ${folder}/source.d -o ${result})
  add_custom_command(OUTPUT ${result} DEPENDS ${folder}/model-command.txt DEPFILE ${folder}/source.d VERBATIM
    COMMAND xargs -a ${folder}/model-command.txt -d "\\n" env
    COMMENT "Precompiling the header of model files")
  add_custom_target(templat_precompiled_model DEPENDS ${result})
  add_dependencies(templat templat_precompiled_model)
  list(PREPEND own_headers -isystem ${folder})
endif()
templat_write_model_command(share/templat ${own_headers})

file(RELATIVE_PATH headers_from_data /prefix/${TEMPLAT_DATA_DIRECTORY} /prefix/${CMAKE_INSTALL_INCLUDEDIR})
templat_write_model_command(to_install -isystem @DATA@/${headers_from_data})
