kcf_add_test(vision_test
  cascade_test.cpp flow_test.cpp integral_test.cpp matcher_test.cpp model_file_test.cpp placed.cpp)
if(KCF_WITH_CUDA)
  target_sources(vision_test PRIVATE stream_test.cpp)
  target_link_libraries(vision_test PRIVATE CUDA::cudart_static)
endif()
if(KCF_BUILD_PROGRAMS AND TARGET opencv_features2d)
  target_sources(vision_test PRIVATE full_size_test.cpp)
  target_link_libraries(vision_test PRIVATE kcf_datasets opencv_features2d)

  add_executable(render_pictures render_pictures.cpp)
  target_link_libraries(render_pictures PRIVATE kcf_datasets opencv_features2d)
endif()
