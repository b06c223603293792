add_executable(library_benchmark c_calls.cpp crowds.cpp main.cpp real.cpp saving.cpp targets.cpp)
target_include_directories(library_benchmark PRIVATE
  ${PROJECT_SOURCE_DIR}/benchmarks ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(library_benchmark PRIVATE kcf_evaluation)
kcf_needs_modules(library_benchmark cuda network)

add_library(python_baseline MODULE python_baseline.cpp)
target_link_libraries(python_baseline PRIVATE kcf kcf_settings)
