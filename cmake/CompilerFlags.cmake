include(CheckCXXCompilerFlag)

# Flags that every file with a kernel needs, users' files included.
add_library(templat_flags INTERFACE)
target_compile_features(templat_flags INTERFACE cxx_std_20)
# A site must get the same arithmetic in every loop, so only the fused multiply-adds that we write may appear.
target_compile_options(templat_flags INTERFACE -ffp-contract=off -fno-math-errno -fno-trapping-math)
if(CMAKE_CXX_COMPILER_ID STREQUAL IntelLLVM)
  # By default it reorders additions, which cancels the error term of the exact sums. This flag resets the others.
  target_compile_options(templat_flags BEFORE INTERFACE -fp-model=precise)
endif()
if(TEMPLAT_CUDA AND NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
  target_compile_options(templat_flags INTERFACE --fmad=false)
endif()
if(NOT TEMPLAT_GPU)
  # This pass makes copies of a potential that GCC then fails to inline, which leaves the loop around it scalar.
  target_compile_options(templat_flags INTERFACE $<$<CXX_COMPILER_ID:GNU>:-fno-ipa-sra>)
endif()
# Clang would warn of each loop that it may vectorise and does not.
target_compile_options(templat_flags INTERFACE $<$<CXX_COMPILER_ID:Clang,AppleClang,IntelLLVM>:-Wno-pass-failed>)
# A program must have the same standard library.
if(CMAKE_CXX_FLAGS MATCHES "-stdlib=[^ ]+")
  target_compile_options(templat_flags INTERFACE $<$<COMPILE_LANGUAGE:CXX>:${CMAKE_MATCH_0}>)
  target_link_options(templat_flags INTERFACE ${CMAKE_MATCH_0})
endif()
if(TEMPLAT_NATIVE)
  check_cxx_compiler_flag(-march=native TEMPLAT_HAS_MARCH_NATIVE)
  if(TEMPLAT_HAS_MARCH_NATIVE)
    target_compile_options(templat_flags INTERFACE -march=native)
  endif()
  # Loops then have the width of our own lanes, and of the vector functions.
  check_cxx_compiler_flag(-mprefer-vector-width=512 TEMPLAT_HAS_VECTOR_WIDTH)
  if(TEMPLAT_HAS_VECTOR_WIDTH AND NOT TEMPLAT_GPU)
    target_compile_options(templat_flags INTERFACE -mprefer-vector-width=512)
  endif()
endif()
if(TEMPLAT_LIBMVEC)
  target_compile_definitions(templat_flags INTERFACE TEMPLAT_VECTOR_FUNCTIONS)
endif()

# Programs too, so that they share the library's precompiled header.
add_compile_options(-fPIC)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${TEMPLAT_WARNINGS_AS_ERRORS}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Without this, GCC would not inline the library's own functions.
  add_compile_options(-fno-semantic-interposition)
  # GCC 12 raises these falsely, inside std::string, std::optional and std::vector.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized -Wno-array-bounds -Wno-stringop-overflow)
endif()
