kcf_add_c_program(c_test c_test.c)
add_test(NAME C.TracksAndReportsErrors COMMAND c_test)

if(KCF_BUILD_PROGRAMS)
  kcf_add_test(c_sequence_test sequence_test.cpp)
  target_link_libraries(c_sequence_test PRIVATE kcf_datasets)
  target_compile_definitions(c_sequence_test PRIVATE KCF_TRACK_RAW="$<TARGET_FILE:example_track_raw>")
  add_dependencies(c_sequence_test example_track_raw)
endif()
