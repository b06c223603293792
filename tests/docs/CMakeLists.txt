find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# python/tests/test_docs.py runs the examples and follows the links.
add_test(NAME Docs.includes_point_down_the_layers
  COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check_layers.py)  # never emulated
