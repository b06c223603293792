target_sources(kcf_objects PRIVATE network.cpp)
if(NOT KCF_WITH_NETWORK)
  return()
endif()
set_property(SOURCE network.cpp TARGET_DIRECTORY kcf_objects
  PROPERTY COMPILE_DEFINITIONS KCF_WITH_NETWORK)

# The ONNX reader and the CPU's runtime, as a module that libkcf loads on first use.
kcf_add_module(kcf_network
  module/correlation.cpp module/graph.cpp module/pointwise.cpp module/reader.cpp
  module/xnnpack_runtime.cpp)
target_include_directories(kcf_network SYSTEM PRIVATE
  ${KCF_XNNPACK_INCLUDE_DIR} ${KCF_PTHREADPOOL_INCLUDE_DIR})
target_link_libraries(kcf_network PRIVATE kcf_highway ${KCF_XNNPACK_LIBRARY}
  $<IF:$<TARGET_EXISTS:ONNX::onnx_proto>,ONNX::onnx_proto,onnx_proto>)  # Debian 13, 12
# XNNPACK has no version numbers.
file(STRINGS ${KCF_XNNPACK_INCLUDE_DIR}/xnnpack.h generic_operators REGEX xnn_define_unary)
if(generic_operators)
  target_compile_definitions(kcf_network PRIVATE KCF_XNNPACK_GENERIC_OPERATORS)
endif()
# These only set the work up.
set_property(SOURCE module/graph.cpp module/reader.cpp
  PROPERTY COMPILE_OPTIONS ${kcf_light_optimisation})
