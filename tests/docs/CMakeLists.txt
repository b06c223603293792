find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# python/tests/test_docs.py runs the examples in Python.
file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT snippets.inc
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/snippets.py snippets.inc
  DEPENDS snippets.py ${PROJECT_SOURCE_DIR}/README.md ${pages})
kcf_add_test(docs_test docs_test.cpp ${CMAKE_CURRENT_BINARY_DIR}/snippets.inc)
target_include_directories(docs_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(docs_test PRIVATE KCF_DOCS_FILES="${CMAKE_CURRENT_BINARY_DIR}")
configure_file(../support/bright_square.xml pedestrians.xml COPYONLY)

add_test(NAME Docs.includes_point_down_the_layers
  COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check_layers.py)  # never emulated
