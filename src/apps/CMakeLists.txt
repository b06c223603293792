add_compile_options($<$<CONFIG:Release>:${kcf_light_optimisation}>)

# What the programs share.
add_library(kcf_apps STATIC
  command_line.cpp playback.cpp program.cpp progress.cpp recorder.cpp tracker_flags.cpp)
target_link_libraries(kcf_apps PUBLIC kcf_evaluation)
kcf_needs_modules(kcf_apps cuda network)

add_executable(kcf_vot
  kcf_vot/demo.cpp kcf_vot/folder_protocol.cpp kcf_vot/input.cpp kcf_vot/main.cpp
  kcf_vot/settings.cpp kcf_vot/track.cpp kcf_vot/trax_server.cpp kcf_vot/viewer.cpp)
target_link_libraries(kcf_vot PRIVATE kcf_apps)

add_executable(kcf_program
  kcf/detect.cpp kcf/detector.cpp kcf/eval.cpp kcf/eval_common.cpp kcf/eval_mot.cpp
  kcf/fill.cpp kcf/flow.cpp
  kcf/info.cpp kcf/main.cpp kcf/match.cpp kcf/mot.cpp kcf/mot_output.cpp kcf/mot_settings.cpp)
set_target_properties(kcf_program PROPERTIES OUTPUT_NAME kcf)
target_link_libraries(kcf_program PRIVATE kcf_apps
  $<IF:$<TARGET_EXISTS:opencv_features2d>,opencv_features2d,opencv_features>)  # OpenCV 4, 5

install(TARGETS kcf_program kcf_vot)
install(FILES trackers.ini DESTINATION ${CMAKE_INSTALL_DATADIR}/kcf)
