add_executable(mot_benchmark mot_benchmark.cpp)
target_include_directories(mot_benchmark PRIVATE
  ${PROJECT_SOURCE_DIR}/benchmarks ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(mot_benchmark PRIVATE kcf kcf_settings opencv_imgproc)
if(KCF_WITH_CUDA)
  add_dependencies(mot_benchmark kcf_cuda)
endif()

if(TARGET kcf_datasets)
  add_executable(crowd_picture crowd_picture.cpp)
  target_link_libraries(crowd_picture PRIVATE kcf_datasets)
endif()
