target_sources(kcf_cuda PRIVATE empty_kernel.cu runtime.cpp)
