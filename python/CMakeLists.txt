# The package is laid out in the build's python/ folder, so that PYTHONPATH can name that.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
  ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/kcf)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  _kcf_commands.py kcf/*.py kcf/*.yaml kcf/py.typed)
foreach(source ${sources})
  configure_file(${source} ${source} COPYONLY)
endforeach()

nanobind_add_module(_kcf STABLE_ABI NB_SUPPRESS_WARNINGS
  src/array.cpp src/detector.cpp src/frame.cpp src/labels.cpp src/module.cpp src/mot.cpp
  src/options.cpp src/pipeline.cpp src/tracking.cpp src/tracks.cpp src/video.cpp src/vision.cpp
  ${PROJECT_SOURCE_DIR}/src/datasets/tables/columns.cpp)
target_link_libraries(_kcf PRIVATE kcf kcf_settings)
kcf_needs_modules(_kcf camera cuda images network nvjpeg video)
set_target_properties(_kcf PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH "$ORIGIN/${CMAKE_INSTALL_LIBDIR}")
nanobind_add_stub(kcf_stub
  MODULE _kcf OUTPUT ${package}/_kcf.pyi PYTHON_PATH ${package} DEPENDS _kcf)

if(SKBUILD)
  install(TARGETS _kcf LIBRARY DESTINATION .)
  install(FILES ${package}/_kcf.pyi DESTINATION .)
  install(FILES _kcf_commands.py DESTINATION ${SKBUILD_PLATLIB_DIR})
  if(KCF_BUNDLED_LICENCES)  # of the libraries that scripts/wheel links in
    install(DIRECTORY ${KCF_BUNDLED_LICENCES} DESTINATION .)
  endif()
elseif(BUILD_TESTING)
  add_test(NAME Python
    COMMAND ${Python_EXECUTABLE} -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/tests -m "not cluster")
  set_tests_properties(Python PROPERTIES ENVIRONMENT_MODIFICATION
    "PYTHONPATH=set:${CMAKE_CURRENT_BINARY_DIR};PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin")
endif()
