add_compile_options($<$<CONFIG:Release>:${kcf_light_optimisation}>)

# What the programs share.
add_library(kcf_apps STATIC
  command_line.cpp output_guard.cpp program.cpp progress.cpp recorder.cpp session.cpp
  playback.cpp tracker_flags.cpp)
target_link_libraries(kcf_apps PUBLIC kcf_io)
kcf_precompile_headers(kcf_apps)

add_executable(kcf_vot
  kcf_vot/demo.cpp kcf_vot/folder_protocol.cpp kcf_vot/input.cpp kcf_vot/main.cpp
  kcf_vot/settings.cpp kcf_vot/track.cpp kcf_vot/trax_server.cpp kcf_vot/viewer.cpp)
target_link_libraries(kcf_vot PRIVATE kcf_apps)
foreach(module kcf_cuda kcf_network)  # So that building it alone gives all that it loads.
  if(TARGET ${module})
    add_dependencies(kcf_vot ${module})
  endif()
endforeach()
kcf_precompile_headers(kcf_vot)

add_executable(kcf_program
  eval/evaluation.cpp eval/failures.cpp eval/html_report.cpp eval/json_report.cpp eval/runner.cpp
  eval/svg_plot.cpp eval/text_report.cpp
  kcf/cascade_flags.cpp kcf/detect.cpp kcf/detector.cpp kcf/eval.cpp kcf/flow.cpp kcf/info.cpp
  kcf/main.cpp kcf/match.cpp kcf/mot.cpp)
set_target_properties(kcf_program PROPERTIES OUTPUT_NAME kcf)
target_link_libraries(kcf_program PRIVATE kcf_apps nlohmann_json::nlohmann_json
  $<IF:$<TARGET_EXISTS:opencv_features2d>,opencv_features2d,opencv_features>)  # OpenCV 4, 5

find_package(pugixml REQUIRED)
target_sources(kcf_program PRIVATE
  fill/blend.cpp fill/cvat.cpp fill/filler.cpp fill/mot_rows.cpp kcf/fill.cpp)
target_link_libraries(kcf_program PRIVATE pugixml::pugixml)

install(TARGETS kcf_program kcf_vot)
install(FILES trackers.ini DESTINATION ${CMAKE_INSTALL_DATADIR}/kcf)
