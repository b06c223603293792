kcf_add_test(pipeline_test detector_test.cpp onnx_runtime_test.cpp pipeline_test.cpp)
