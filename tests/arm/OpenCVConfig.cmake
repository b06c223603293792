# The two modules that libkcf needs. Debian's own file of this name needs all of OpenCV.

foreach(module core imgproc)
  add_library(opencv_${module} SHARED IMPORTED)
  set_target_properties(opencv_${module} PROPERTIES
    IMPORTED_LOCATION ${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu/libopencv_${module}.so
    INTERFACE_INCLUDE_DIRECTORIES ${CMAKE_SYSROOT}/usr/include/opencv4)
endforeach()
target_link_libraries(opencv_imgproc INTERFACE opencv_core)
