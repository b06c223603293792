# A libFuzzer program for each folder of seeds. They link only where KCF_SANITIZE has
# fuzzer-no-link; other builds list them for clang-tidy's sake.

add_library(fuzz_entry OBJECT entry.cpp)
target_link_libraries(fuzz_entry PUBLIC kcf_settings)

add_custom_target(fuzzers)
file(GLOB names RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/seeds seeds/*)
foreach(name IN LISTS names)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_entry kcf_datasets kcf_internal)
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
target_link_libraries(fuzz_binary PRIVATE kcf_image_codecs)
target_link_libraries(fuzz_detections PRIVATE kcf_evaluation)
kcf_needs_modules(fuzz_video video)
