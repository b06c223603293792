# scripts/test --full runs the other modes of `check`.
add_test(NAME Package.InstallsAndBuildsACpp17Program
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check install ${PROJECT_BINARY_DIR})
set_tests_properties(Package.InstallsAndBuildsACpp17Program PROPERTIES
  ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
