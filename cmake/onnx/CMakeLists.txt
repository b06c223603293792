# For scripts/wheel: the classes of ONNX's file format as a static library, from the system's schema.
cmake_minimum_required(VERSION 3.22)
project(onnx_proto LANGUAGES CXX)

add_custom_command(OUTPUT onnx/onnx.pb.cc onnx/onnx.pb.h
  COMMAND protoc -I/usr/include --cpp_out=. onnx/onnx.proto)
add_library(onnx_proto STATIC onnx/onnx.pb.cc)
set_target_properties(onnx_proto PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(onnx_proto
  PRIVATE ${PROJECT_BINARY_DIR} INTERFACE $<INSTALL_INTERFACE:include>)
target_link_libraries(onnx_proto PRIVATE ${CMAKE_INSTALL_PREFIX}/lib/libprotobuf-lite.a)

install(TARGETS onnx_proto EXPORT onnx ARCHIVE DESTINATION lib)
install(FILES ${PROJECT_BINARY_DIR}/onnx/onnx.pb.h /usr/include/onnx/onnx_pb.h DESTINATION include/onnx)
install(EXPORT onnx FILE ONNXConfig.cmake DESTINATION lib/cmake/ONNX)
