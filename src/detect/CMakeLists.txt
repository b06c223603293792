target_sources(kcf_objects PRIVATE
  boxes.cpp class_names.cpp detector.cpp layouts.cpp letterbox.cpp onnx_network.cpp
  onnx_runtime.cpp preprocessor.cpp)

# The last place in which libkcf looks for ONNX Runtime is where this build's Python has it.
if(NOT SKBUILD)
  find_program(KCF_PYTHON NAMES ${Python_EXECUTABLE} python3)
  execute_process(COMMAND ${KCF_PYTHON} -c
    "import importlib.util as u; print(u.find_spec('onnxruntime').submodule_search_locations[0])"
    OUTPUT_VARIABLE package OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
set_property(SOURCE onnx_runtime.cpp TARGET_DIRECTORY kcf_objects
  PROPERTY COMPILE_DEFINITIONS KCF_ONNXRUNTIME_PACKAGE="${package}")
