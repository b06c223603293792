# What each release promised, as programs that a user could have written against it. A folder is
# named after its release's commit and is never edited: if one of its tests fails, mend the library.
# They get only what an installation offers, so no test helper and no private header.
foreach(release 0203c39)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${release})

  set(program released_${release})
  add_executable(${program} ${folder}/library.cpp)
  set_target_properties(${program} PROPERTIES CXX_STANDARD 17)
  target_link_libraries(${program} PRIVATE kcf::kcf)
  target_compile_options(${program} PRIVATE -O0)  # Its time goes into the library.
  if(TARGET opencv_video)
    target_link_libraries(${program} PRIVATE opencv_video)
    target_compile_definitions(${program} PRIVATE HAS_OPENCV_VIDEO)
  endif()
  if(KCF_WITH_CUDA)
    add_dependencies(${program} kcf_cuda)
  endif()
  add_test(NAME released.${release}.library COMMAND ${program} ${folder}/stored)

  if(KCF_BUILD_PROGRAMS)
    find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
    add_test(NAME released.${release}.command_lines
      COMMAND Python3::Interpreter -B ${folder}/command_lines.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  endif()

  if(KCF_BUILD_PYTHON)
    # The same request as in python/, which comes later, so that both get the same interpreter.
    find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
    add_test(NAME released.${release}.python
      COMMAND ${Python_EXECUTABLE} -B ${folder}/python_package.py)
    set_tests_properties(released.${release}.python PROPERTIES
      ENVIRONMENT_MODIFICATION "PYTHONPATH=set:${PROJECT_BINARY_DIR}/python")
  endif()
endforeach()
