kcf_add_test(pipeline_test detector_test.cpp pipeline_test.cpp)
