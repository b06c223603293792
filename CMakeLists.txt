cmake_minimum_required(VERSION 3.22)
project(kcf VERSION 0.3.0 LANGUAGES CXX
  DESCRIPTION "Object tracking with kernelised correlation filters, on CPU and GPU")

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests and examples" ON)
endif()
option(KCF_BUILD_PROGRAMS "Build kcf_vot and kcf" ${PROJECT_IS_TOP_LEVEL})
option(KCF_BUILD_PYTHON "Build the Python package, which needs nanobind" OFF)
option(KCF_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(KCF_WERROR "Treat warnings as errors" OFF)
option(KCF_UNITY "Compile each folder's files as one, for a shorter first build" OFF)
set(KCF_SANITIZE "" CACHE STRING "Sanitizers for the C++ code, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(src)
include(cmake/Install.cmake)

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
endif()
if(KCF_BUILD_PYTHON)  # before the other tests, so that its long one starts first
  add_subdirectory(python)
endif()
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_language(C)
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
if(KCF_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()

get_property(kcf_tests GLOBAL PROPERTY KCF_TESTS)
kcf_join_files(kcf_objects kcf_io kcf_cuda kcf_video kcf_datasets kcf_evaluation kcf_apps kcf_vot
  gstkcf _kcf ${kcf_tests})
