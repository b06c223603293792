pkg_check_modules(FFMPEG QUIET IMPORTED_TARGET GLOBAL libavformat>=59 libavcodec libavutil libswscale)
if(NOT FFMPEG_FOUND)
  kcf_lacks("FFmpeg's libraries, 5 or later" "libavformat-dev libavcodec-dev libswscale-dev"
    "There will be no video, and no images but JPEG and TIFF.")
  return()
endif()
add_compile_options($<$<CONFIG:Release>:${kcf_light_optimisation}>)

kcf_add_module(kcf_video
  connection.cpp decoding.cpp demuxer.cpp host_pixels.cpp log.cpp losses.cpp muxer.cpp nvdec.cpp
  reader.cpp repeats.cpp scaler.cpp shortcut.cpp stills.cpp surveys.cpp
  tls_relay.cpp video_module.cpp writer.cpp)
target_link_libraries(kcf_video PRIVATE PkgConfig::FFMPEG Threads::Threads ${CMAKE_DL_LIBS})

pkg_check_modules(AVDEVICE QUIET IMPORTED_TARGET libavdevice>=59)
if(NOT AVDEVICE_FOUND)
  kcf_lacks("FFmpeg's libavdevice" libavdevice-dev "No V4L2 camera will open.")
  return()
endif()
kcf_add_module(kcf_camera camera_module.cpp)
target_link_libraries(kcf_camera PRIVATE PkgConfig::AVDEVICE)
