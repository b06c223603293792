find_package(GTest REQUIRED)
include(GoogleTest)

# One test program. Tests may include and call the library's hidden parts. With SERIAL, no other
# test runs beside one of them.
function(kcf_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test SERIAL "" "")
  add_executable(${name} ${test_UNPARSED_ARGUMENTS})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE kcf kcf_internal GTest::gmock GTest::gtest_main)
  target_compile_options(${name} PRIVATE ${kcf_light_optimisation})
  if(KCF_WITH_CUDA)
    add_dependencies(${name} kcf_cuda)
  endif()
  if(KCF_WITH_NETWORK)
    add_dependencies(${name} kcf_network)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
    # glibc then fills new memory, so that a read of it before a write shows.
    PROPERTIES RUN_SERIAL ${test_SERIAL} ENVIRONMENT MALLOC_PERTURB_=190)
endfunction()

add_subdirectory(core)
add_subdirectory(fft)
add_subdirectory(network)
add_subdirectory(tracking)
add_subdirectory(mot)
add_subdirectory(vision)
add_subdirectory(docs)
add_subdirectory(released)
if(NOT KCF_SANITIZE)  # A plain program cannot load a sanitized library.
  add_subdirectory(package)
endif()
if(KCF_BUILD_PROGRAMS)
  add_subdirectory(io)
  add_subdirectory(apps)
  add_subdirectory(fuzz EXCLUDE_FROM_ALL)
endif()
