# The library's layers add their sources to kcf_objects.
add_library(kcf_objects OBJECT)
target_link_libraries(kcf_objects PUBLIC
  kcf_settings kcf_highway opencv_imgproc Threads::Threads PkgConfig::PUGIXML ${CMAKE_DL_LIBS})
target_link_libraries(kcf_objects PUBLIC nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_options(kcf_objects PRIVATE -fopenmp-simd)  # which needs no runtime
kcf_precompile_headers(kcf_objects)
target_compile_definitions(kcf_objects PRIVATE
  $<$<BOOL:${KCF_WITH_CUDA}>:KCF_WITH_CUDA>
  $<$<BOOL:${KCF_WITH_FFTW}>:KCF_WITH_FFTW>)

# Files and media. Their namespace kcf::io is exported for the project's own programs and modules.
add_library(kcf_io OBJECT)
target_link_libraries(kcf_io PUBLIC kcf_settings opencv_imgproc Threads::Threads)
target_compile_options(kcf_io PRIVATE $<$<CONFIG:Release>:${kcf_light_optimisation}>)
set_target_properties(kcf_io PROPERTIES CXX_VISIBILITY_PRESET default)

add_library(kcf SHARED)
add_library(kcf::kcf ALIAS kcf)
target_link_libraries(kcf PUBLIC opencv_core PRIVATE $<BUILD_INTERFACE:kcf_objects> $<BUILD_INTERFACE:kcf_io>)
target_include_directories(kcf PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(kcf INTERFACE cxx_std_17)
target_link_options(kcf PRIVATE
  LINKER:-z,nodelete  # Its helper threads outlive a dlclose.
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(kcf PROPERTIES
  INSTALL_RPATH "$ORIGIN" LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(NOT SKBUILD)  # A wheel cannot hold symbolic links.
  # It rises whenever a public type's layout changes, so that an older binary cannot load it.
  set_target_properties(kcf PROPERTIES SOVERSION 2)
endif()

# The same objects as an archive. Linked after libkcf, it supplies the hidden parts that the
# tests and benchmarks use.
add_library(kcf_internal STATIC EXCLUDE_FROM_ALL)
target_link_libraries(kcf_internal PUBLIC kcf_objects)
# Modules are found beside libkcf, so the archive must never stand in for it. CMake may put that
# first on a link line, but not before this.
target_link_options(kcf_internal INTERFACE
  LINKER:--push-state,--no-as-needed,$<TARGET_LINKER_FILE:kcf>,--pop-state)

if(KCF_WITH_CUDA)
  add_subdirectory(cuda)
endif()
foreach(layer core fft vision sampling network engine track files detect media datasets pipeline c)
  add_subdirectory(${layer})
endforeach()
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD OR KCF_WITH_GSTREAMER)
  add_subdirectory(gstreamer)
endif()
if(KCF_BUILD_PROGRAMS)
  add_subdirectory(apps)
endif()
