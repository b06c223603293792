pkg_check_modules(GSTREAMER QUIET IMPORTED_TARGET GLOBAL gstreamer-video-1.0>=1.20)
option(KCF_WITH_GSTREAMER "Build the GStreamer element kcftrack" ${GSTREAMER_FOUND})
if(NOT KCF_WITH_GSTREAMER)
  return()
elseif(NOT GSTREAMER_FOUND)
  message(FATAL_ERROR "KCF_WITH_GSTREAMER is on, but gstreamer-video-1.0 1.20 or later was not found")
endif()

# What this plug-in and that of the tests are built with.
add_library(kcf_gstreamer INTERFACE)
target_link_libraries(kcf_gstreamer INTERFACE kcf_settings PkgConfig::GSTREAMER)
target_compile_definitions(kcf_gstreamer INTERFACE PACKAGE="kcf" VERSION="${PROJECT_VERSION}")

add_library(gstkcf MODULE element.cpp region_metadata.cpp settings.cpp)
target_link_libraries(gstkcf PRIVATE kcf kcf_gstreamer)
target_compile_options(gstkcf PRIVATE $<$<CONFIG:Release>:${kcf_light_optimisation}>)
set_target_properties(gstkcf PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gstreamer-1.0
  INSTALL_RPATH "$ORIGIN/..")
install(TARGETS gstkcf LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/gstreamer-1.0)

pkg_check_modules(GSTREAMER_ANALYTICS QUIET IMPORTED_TARGET GLOBAL gstreamer-analytics-1.0)
if(GSTREAMER_ANALYTICS_FOUND)
  target_sources(gstkcf PRIVATE analytics_metadata.cpp)
  target_link_libraries(kcf_gstreamer INTERFACE PkgConfig::GSTREAMER_ANALYTICS)
  target_compile_definitions(kcf_gstreamer INTERFACE KCF_WITH_ANALYTICS GST_USE_UNSTABLE_API)
else()
  message(STATUS "kcf: gstreamer-analytics-1.0 was not found, so kcftrack reads only regions of interest")
endif()
