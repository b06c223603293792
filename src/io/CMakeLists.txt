find_package(JPEG REQUIRED)
pkg_check_modules(IO_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL libexif libtiff-4)
find_library(KCF_UNISTRING_LIBRARY unistring REQUIRED)
target_link_libraries(PkgConfig::IO_LIBRARIES INTERFACE ${KCF_UNISTRING_LIBRARY})

# Files and streams, for the programs, tests and benchmarks. It is not installed.
add_library(kcf_io STATIC
  address.cpp balloon_scene.cpp claimed_size.cpp columns.cpp dataset.cpp draw.cpp file.cpp
  flow_file.cpp frame_list.cpp frame_source.cpp gpu_images.cpp image.cpp image_footage.cpp
  jpeg.cpp labels.cpp lines.cpp media.cpp numbers.cpp region.cpp result_format.cpp score.cpp
  sequence.cpp table.cpp tiff.cpp tiff_stack.cpp trax.cpp video.cpp video_file.cpp
  video_footage.cpp warning.cpp)
target_link_libraries(kcf_io
  PUBLIC kcf kcf_internal kcf_settings opencv_imgproc Threads::Threads
  PRIVATE JPEG::JPEG nlohmann_json::nlohmann_json PkgConfig::IO_LIBRARIES)
kcf_precompile_headers(kcf_io)
# Modules are found beside libkcf, so kcf_internal must never stand in for it. CMake may put that
# archive first on a link line, but not before this.
target_link_options(kcf_io INTERFACE
  LINKER:--push-state,--no-as-needed,$<TARGET_LINKER_FILE:kcf>,--pop-state)
# Their time goes to libjpeg-turbo and the system, so optimising further only slows the build.
target_compile_options(kcf_io PRIVATE $<$<CONFIG:Release>:-O1>)

if(TARGET kcf_nvjpeg)
  add_dependencies(kcf_io kcf_nvjpeg)
endif()

find_package(X11 QUIET)
if(X11_FOUND AND TARGET opencv_imgcodecs AND TARGET opencv_highgui)
  kcf_add_module(kcf_media media_module.cpp)
  target_link_libraries(kcf_media PRIVATE
    opencv_imgproc opencv_imgcodecs opencv_highgui X11::X11)
  add_dependencies(kcf_io kcf_media)
else()
  message(WARNING "OpenCV's imgcodecs or highgui, or Xlib, was not found. "
    "The programs will read no images but JPEG, and have no windows.")
endif()

add_subdirectory(ffmpeg)
