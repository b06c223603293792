add_library(gstkcftest MODULE test_elements.cpp)
target_link_libraries(gstkcftest PRIVATE kcf_gstreamer)
set_target_properties(gstkcftest PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gstreamer-1.0)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
pkg_get_variable(gstreamer_tools gstreamer-1.0 toolsdir)
# Cached as the libraries are, so that they still match when PKG_CONFIG_PATH has changed.
set(KCF_GST_TOOLS "${gstreamer_tools}" CACHE PATH "The folder of gst-launch-1.0")
add_test(NAME programs.gstreamer COMMAND Python3::Interpreter -B -m unittest -v test_gstreamer
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set(environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/apps KCF_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  KCF_GST_TOOLS=${KCF_GST_TOOLS} KCF_GST_ANALYTICS=${GSTREAMER_ANALYTICS_FOUND})
set_tests_properties(programs.gstreamer PROPERTIES
  ENVIRONMENT "${environment}" SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
