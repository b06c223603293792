# The peers are in OpenCV's main and contrib modules.
if(TARGET kcf_datasets AND TARGET opencv_objdetect AND TARGET opencv_optflow)
  add_executable(vision_benchmark cpu_benchmark.cpp)
  target_link_libraries(vision_benchmark PRIVATE
    kcf kcf_datasets kcf_internal opencv_features2d opencv_objdetect opencv_optflow benchmark::benchmark)
endif()

if(TARGET kcf_datasets AND KCF_WITH_CUDA)
  add_executable(vision_gpu_benchmark gpu_benchmark.cpp)
  target_link_libraries(vision_gpu_benchmark PRIVATE
    kcf_datasets CUDA::cudart_static benchmark::benchmark_main)
  add_dependencies(vision_gpu_benchmark kcf_cuda)
  if(TARGET CUDA::nppist)
    target_link_libraries(vision_gpu_benchmark PRIVATE CUDA::nppist)
    target_compile_definitions(vision_gpu_benchmark PRIVATE KCF_WITH_NPP)
  endif()
endif()
