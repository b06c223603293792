if(TARGET opencv_video)
  kcf_add_test(adapters_test adapters_test.cpp)
  target_link_libraries(adapters_test PRIVATE kcf_datasets opencv_video)
endif()

add_executable(render_scene render_scene.cpp)
target_link_libraries(render_scene PRIVATE kcf_datasets)

pkg_check_modules(RTSP_SERVER QUIET IMPORTED_TARGET gstreamer-rtsp-server-1.0)
# The system's server does not link beside a newer GStreamer from elsewhere, such as conda-forge's.
if(RTSP_SERVER_FOUND AND RTSP_SERVER_VERSION VERSION_GREATER_EQUAL "${GSTREAMER_VERSION}")
  add_executable(rtsp_server rtsp_server.cpp)
  target_link_libraries(rtsp_server PRIVATE PkgConfig::RTSP_SERVER)
endif()

# The programs are tested from outside, as people and other programs use them.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
if(KCF_WITH_NETWORK)
  set(optional_tests hybrid)
endif()
if(TARGET kcf_video)
  add_library(as_if_openssl MODULE as_if_openssl.c)
  set_target_properties(as_if_openssl PROPERTIES LINK_OPTIONS "")  # which would add a sanitizer
  list(APPEND optional_tests gpu_decoding live outputs released secrets skipping streams video)
endif()
foreach(name eval faults fill kcf_vot model mot real_data toolkit vision window ${optional_tests})
  add_test(NAME programs.${name} COMMAND Python3::Interpreter -B -m unittest -v test_${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(programs.${name} PROPERTIES
    ENVIRONMENT "KCF_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};KCF_SANITIZE=${KCF_SANITIZE}"
    SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()
