find_package(benchmark REQUIRED)

add_subdirectory(fft)
add_subdirectory(tracking)
add_subdirectory(vision)
if(KCF_BUILD_PROGRAMS)
  add_subdirectory(apps)
endif()
