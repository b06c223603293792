kcf_add_test(saving_test refusal_test.cpp resume_test.cpp)
target_compile_definitions(saving_test PRIVATE KCF_STORED_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}"
  $<$<BOOL:${KCF_WITH_NETWORK}>:KCF_WITH_NETWORK>)
