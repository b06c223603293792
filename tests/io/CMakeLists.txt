kcf_add_test(io_test
  flow_file_test.cpp gpu_images_test.cpp image_test.cpp labels_test.cpp limits_test.cpp
  results_test.cpp sequence_test.cpp table_test.cpp video_test.cpp)
target_link_libraries(io_test PRIVATE kcf_datasets kcf_image_codecs)
