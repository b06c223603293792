# What the library needs of nvcc and NVIDIA's libraries, as one module that libkcf loads on first use.
kcf_add_module(kcf_cuda)
target_link_libraries(kcf_cuda PRIVATE CUDA::cufft CUDA::cublas)
if(SKBUILD)  # where the extra `cuda` puts NVIDIA's libraries
  set_property(TARGET kcf_cuda APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../../../nvidia/cu13/lib")
endif()

add_subdirectory(core)
add_subdirectory(fft)
add_subdirectory(sampling)
add_subdirectory(network)
add_subdirectory(engine)
add_subdirectory(detect)
add_subdirectory(vision)
add_subdirectory(media)
