# Each example sees only the public headers, as C++17, and runs as a test.
function(kcf_add_example name)
  add_executable(example_${name} ${name}.cpp)
  set_target_properties(example_${name} PROPERTIES CXX_STANDARD 17)
  target_link_libraries(example_${name} PRIVATE kcf::kcf ${ARGN})
  add_test(NAME Example.${name} COMMAND example_${name})
endfunction()

kcf_add_example(custom_fft)
kcf_add_example(vision_operators)
kcf_add_example(many_streams)

kcf_add_c_program(example_track_raw track_raw.c)  # tests/c runs it
