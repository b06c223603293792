# How every target of the project is compiled and laid out. The build tree has the installed
# layout: programs in bin/, libkcf in lib/, and modules in lib/kcf/.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_EXTENSIONS OFF)
if(CMAKE_VERSION VERSION_LESS 3.25.2)  # which does not know that nvcc has C++20
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Installed files find each other by relative paths, and other libraries where the build did.
file(RELATIVE_PATH kcf_bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH "$ORIGIN/${kcf_bin_to_lib}")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Private to the project: its warnings, and includes that start at src/.
add_library(kcf_settings INTERFACE)
target_include_directories(kcf_settings INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(kcf_settings INTERFACE opencv_core)
target_compile_options(kcf_settings INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow -fno-math-errno>
  $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr -Xcompiler=-Wall,-Wextra>)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # A parent project without a build type. Unoptimised, the kernels are many times slower.
  target_compile_options(kcf_settings INTERFACE -O3)
endif()
# For code that spends its time in the library, where optimising further only slows the build.
set(kcf_light_optimisation -O1)
if(KCF_SANITIZE)
  set(kcf_light_optimisation -O0)
  # Instrumented code takes several times as long to optimise fully, and does not vectorise.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${KCF_SANITIZE};-O1;-g1>"
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize-recover=all;-D_GLIBCXX_ASSERTIONS>"
    $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-pass-failed>)
  add_link_options(-fsanitize=${KCF_SANITIZE})
endif()
if(KCF_WERROR)
  target_compile_options(kcf_settings INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:-Werror>
    $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()

# Highway, for kernels that keep vectors in arrays and use operators on them. That rules out the
# instruction sets whose vectors have no size at compile time; those processors run NEON or the
# portable code. SSSE3 would add build time for processors older than 2008.
add_library(kcf_highway INTERFACE)
target_link_libraries(kcf_highway INTERFACE PkgConfig::HWY)
set(kcf_unbuilt_sets HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)
if(HWY_VERSION VERSION_GREATER_EQUAL 1.2)
  # These would double the kernels' build time. Their processors run AVX3, or the portable code.
  string(APPEND kcf_unbuilt_sets |HWY_SSE2|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR)
endif()
if(KCF_SANITIZE)
  # Shortens the build. The wider vectors are the ones that could run past an array.
  string(APPEND kcf_unbuilt_sets |HWY_SSE4)
  target_compile_definitions(kcf_highway INTERFACE KCF_SANITIZED)
endif()
# The portable code has one lane. With four emulated ones, a kernel takes minutes to compile.
target_compile_definitions(kcf_highway INTERFACE
  "HWY_DISABLED_TARGETS=(${kcf_unbuilt_sets})" HWY_BROKEN_EMU128=1)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  # Every such processor has NEON, so there is nothing to choose at run time. Highway 1.0 would
  # choose it only beside AES, which a Raspberry Pi 4 lacks, and mark the kernels as needing that.
  # GCC does not mark implicit constructors, and then cannot inline a vector's into them. The
  # second name is that version's switch for the marks.
  target_compile_definitions(kcf_highway INTERFACE HWY_COMPILE_ONLY_STATIC TOOLCHAIN_MISS_SYS_AUXV_H)
endif()

# Precompiles the slowest headers that most files include. It is off unless the user sets
# CMAKE_DISABLE_PRECOMPILE_HEADERS to OFF, as it defeats clang-tidy and hides missing includes.
if(NOT DEFINED CMAKE_DISABLE_PRECOMPILE_HEADERS)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()
function(kcf_precompile_headers target)
  target_precompile_headers(${target} PRIVATE
    <opencv2/core.hpp> <algorithm> <filesystem> <functional> <map> <optional> <span> <sstream>)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    target_compile_options(${target} PRIVATE "SHELL:-Xclang -fno-pch-timestamp")  # for ccache
  endif()
endfunction()

# With KCF_UNITY, a target's C++ files of one folder are compiled as one. Most of a file's time goes
# on its headers and their templates, which they then share. Highway's files include themselves,
# so they stay apart, as do those with flags of their own.
function(kcf_join_files)
  foreach(target ${ARGN})
    if(NOT KCF_UNITY OR NOT TARGET ${target})
      continue()
    endif()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    # GCC would take the joined files for headers.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
    get_target_property(base ${target} SOURCE_DIR)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source ${sources})
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${base})
      file(STRINGS ${source} highway REGEX foreach_target)
      if(NOT highway)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
        string(MAKE_C_IDENTIFIER ${folder} group)
        set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY UNITY_GROUP ${group})
      endif()
    endforeach()
  endforeach()
endfunction()

# A program that uses the C interface as a user's does.
function(kcf_add_c_program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE kcf::kcf)
  set_target_properties(${name} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic $<$<BOOL:${KCF_WERROR}>:-Werror>)
endfunction()

# A library that `Module` loads at run time.
function(kcf_add_module name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE kcf kcf_settings)
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/kcf
    INSTALL_RPATH "$ORIGIN/..")
  install(TARGETS ${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/kcf)
endfunction()

# Building `target` alone then gives those of the named modules that this build has.
function(kcf_needs_modules target)
  foreach(name ${ARGN})
    if(TARGET kcf_${name})
      add_dependencies(${target} kcf_${name})
    endif()
  endforeach()
endfunction()
