# pip hides warnings, and its package must be the same everywhere.
function(kcf_lacks libraries packages loss)
  set(text "Not found: ${libraries}. On Debian, install ${packages}.")
  if(SKBUILD)
    message(FATAL_ERROR "${text}")
  endif()
  message(WARNING "${text} ${loss}")
endfunction()

target_sources(kcf_io PRIVATE
  draw.cpp modules.cpp video.cpp video_writer.cpp
  images/folder.cpp images/frame_list.cpp images/image.cpp images/image_footage.cpp
  video/address.cpp video/playlist.cpp video/video_footage.cpp)
target_link_libraries(kcf_io PUBLIC PkgConfig::PUGIXML)

find_package(JPEG QUIET)
# In this order, a libtiff in a prefix of its own is preferred to that beside libexif.
pkg_check_modules(IMAGE_LIBRARIES QUIET IMPORTED_TARGET GLOBAL libtiff-4>=4.5 libexif)
if(JPEG_FOUND AND IMAGE_LIBRARIES_FOUND)
  add_library(kcf_image_codecs OBJECT codecs/jpeg.cpp codecs/tiff.cpp)
  target_link_libraries(kcf_image_codecs PUBLIC
    kcf_settings opencv_imgproc JPEG::JPEG PkgConfig::IMAGE_LIBRARIES)
  kcf_add_module(kcf_images codecs/images_module.cpp)
  target_link_libraries(kcf_images PRIVATE kcf_image_codecs)
else()
  kcf_lacks("libjpeg, libexif or libtiff 4.5" "libjpeg-dev libexif-dev libtiff-dev"
    "JPEG and TIFF files will not open.")
endif()

find_package(X11 QUIET)
if(KCF_BUILD_PROGRAMS AND X11_FOUND)
  kcf_add_module(kcf_windows window/window_module.cpp)
  target_link_libraries(kcf_windows PRIVATE opencv_imgproc X11::X11)
elseif(KCF_BUILD_PROGRAMS)
  kcf_lacks(Xlib libx11-dev "kcf_vot will have no windows.")
endif()

add_subdirectory(ffmpeg)
