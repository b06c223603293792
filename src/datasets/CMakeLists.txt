target_sources(kcf_objects PRIVATE success.cpp)
if(NOT KCF_BUILD_PROGRAMS)
  return()
endif()

# Labelled folders, tables and TraX, for the programs, tests and benchmarks. It is not installed.
find_library(KCF_CSV_LIBRARY csv REQUIRED)
find_library(KCF_UNISTRING_LIBRARY unistring REQUIRED)
add_library(kcf_datasets STATIC
  balloon_scene.cpp dataset.cpp flow_file.cpp output_guard.cpp score.cpp sequence.cpp trax.cpp
  keyframes/cvat.cpp keyframes/mot_rows.cpp
  tables/cells.cpp tables/columns.cpp tables/corners.cpp tables/detections.cpp tables/foreign.cpp
  tables/heading.cpp tables/labels.cpp tables/numbered_rows.cpp tables/region.cpp tables/result_format.cpp
  tables/table.cpp)
target_link_libraries(kcf_datasets PUBLIC kcf kcf_settings opencv_imgproc Threads::Threads
  nlohmann_json::nlohmann_json PkgConfig::PUGIXML ${KCF_CSV_LIBRARY} ${KCF_UNISTRING_LIBRARY})
target_compile_options(kcf_datasets PRIVATE $<$<CONFIG:Release>:${kcf_light_optimisation}>)
kcf_needs_modules(kcf_datasets camera images nvjpeg video windows)
