kcf_add_test(tracking_test engine_test.cpp input_test.cpp kernels_test.cpp limits_test.cpp long_term_test.cpp
  many_test.cpp motion_test.cpp property_test.cpp)
if(KCF_WITH_CUDA)
  target_sources(tracking_test PRIVATE device_test.cpp waiting_test.cpp)
  target_link_libraries(tracking_test PRIVATE CUDA::cudart_static)
endif()
if(TARGET kcf_io)
  target_sources(tracking_test PRIVATE sequences_test.cpp)
  target_link_libraries(tracking_test PRIVATE kcf_io)
endif()

# It replaces the allocator, which ThreadSanitizer does not allow.
if(NOT KCF_SANITIZE MATCHES thread)
  kcf_add_test(memory_test SERIAL memory_test.cpp)
  if(KCF_WITH_CUDA)
    target_compile_definitions(memory_test PRIVATE KCF_WITH_CUDA)
    target_link_libraries(memory_test PRIVATE CUDA::cudart_static)
  endif()
endif()
