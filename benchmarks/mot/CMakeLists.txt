if(NOT TARGET kcf_evaluation)
  return()
endif()

add_executable(mot_benchmark mot_benchmark.cpp real.cpp)
target_include_directories(mot_benchmark PRIVATE
  ${PROJECT_SOURCE_DIR}/benchmarks ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(mot_benchmark PRIVATE kcf_evaluation)
if(KCF_WITH_CUDA)
  add_dependencies(mot_benchmark kcf_cuda)
endif()

add_executable(crowd_picture crowd_picture.cpp)
target_link_libraries(crowd_picture PRIVATE kcf_datasets)
