# A user's project. It finds an installed kcf or, given KCF_GIT_URL, fetches and builds it.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

if(KCF_GIT_URL)
  include(CTest)
  include(FetchContent)
  FetchContent_Declare(kcf GIT_REPOSITORY ${KCF_GIT_URL} GIT_TAG ${KCF_GIT_TAG})
  FetchContent_MakeAvailable(kcf)
  if(TARGET fft_test OR TARGET kcf_vot)
    message(FATAL_ERROR "A fetched kcf must build neither its tests nor its programs")
  endif()
else()
  find_package(kcf 0.1 REQUIRED)
endif()

add_executable(consumer consumer.cpp)
target_compile_options(consumer PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(consumer PRIVATE kcf::kcf)
