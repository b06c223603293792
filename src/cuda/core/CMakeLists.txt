add_library(kcf_cuda_core OBJECT empty_kernel.cu runtime.cpp)
target_link_libraries(kcf_cuda_core PUBLIC kcf_settings CUDA::cudart_static)
target_link_libraries(kcf_cuda PRIVATE kcf_cuda_core)
