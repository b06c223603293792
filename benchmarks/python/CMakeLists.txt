add_library(python_baseline MODULE baseline.cpp)
target_link_libraries(python_baseline PRIVATE kcf kcf_settings)
