target_sources(kcf_objects PRIVATE fill.cpp pipeline.cpp schedule.cpp stillness.cpp tracking.cpp)
if(NOT KCF_BUILD_PROGRAMS)
  return()
endif()

# Runs over tables and labelled data, and their reports.
add_library(kcf_evaluation STATIC
  blank_video.cpp listed_detections.cpp
  session.cpp eval/evaluation.cpp eval/failures.cpp eval/html_report.cpp eval/json_report.cpp
  eval/mot_evaluation.cpp eval/mot_report.cpp eval/mot_scores.cpp eval/report_parts.cpp
  eval/runner.cpp eval/svg_plot.cpp eval/text_report.cpp)
target_link_libraries(kcf_evaluation PUBLIC kcf_datasets)
target_compile_options(kcf_evaluation PRIVATE $<$<CONFIG:Release>:${kcf_light_optimisation}>)
