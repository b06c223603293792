cmake_minimum_required(VERSION 3.22)
project(kcf VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Object tracking with kernelised correlation filters, on CPU and GPU")

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests and examples" ON)
endif()
option(KCF_BUILD_PROGRAMS "Build kcf_vot and kcf" ${PROJECT_IS_TOP_LEVEL})
option(KCF_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(KCF_WERROR "Treat warnings as errors" OFF)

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
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
if(KCF_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
