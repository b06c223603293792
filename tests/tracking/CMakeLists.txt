kcf_add_test(tracking_test engine_test.cpp input_test.cpp kernels_test.cpp limits_test.cpp long_term_test.cpp
  many_test.cpp motion_test.cpp property_test.cpp)
target_sources(tracking_test PRIVATE
  bacf_test.cpp belief_test.cpp camera_motion_test.cpp colour_test.cpp confidence_test.cpp
  sampling_test.cpp scale_filter_test.cpp)
target_sources(tracking_test PRIVATE motion_prediction_test.cpp drift_test.cpp levels_test.cpp
  fill_test.cpp formats_test.cpp)
if(KCF_WITH_CUDA)
  # Apart, so that nvcc compiles the transforms as it does in the library.
  add_library(block_fft_test OBJECT block_fft_test.cu)
  target_include_directories(block_fft_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(block_fft_test PRIVATE kcf kcf_settings GTest::gmock)
  target_compile_options(block_fft_test PRIVATE --use_fast_math)
  target_sources(tracking_test PRIVATE device_test.cpp waiting_test.cpp)
  target_link_libraries(tracking_test PRIVATE block_fft_test CUDA::cudart_static)
endif()
if(TARGET kcf_datasets)
  target_sources(tracking_test PRIVATE sequences_test.cpp)
  target_link_libraries(tracking_test PRIVATE kcf_datasets)
endif()

# It replaces the allocator, which ThreadSanitizer does not allow.
if(NOT KCF_SANITIZE MATCHES thread)
  kcf_add_test(memory_test SERIAL memory_test.cpp)
  if(KCF_WITH_CUDA)
    target_compile_definitions(memory_test PRIVATE KCF_WITH_CUDA)
    target_link_libraries(memory_test PRIVATE CUDA::cudart_static)
  endif()
endif()
