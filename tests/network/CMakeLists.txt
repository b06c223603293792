if(NOT KCF_WITH_NETWORK OR NOT TARGET kcf_datasets)
  return()
endif()
kcf_add_test(network_test network_test.cpp)
target_link_libraries(network_test PRIVATE kcf_datasets)
target_compile_definitions(network_test PRIVATE
  KCF_REFERENCE="${CMAKE_CURRENT_SOURCE_DIR}/reference.py")

kcf_add_test(hybrid_test hybrid_test.cpp)
target_link_libraries(hybrid_test PRIVATE kcf_datasets)
