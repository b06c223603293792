target_sources(kcf_cuda PRIVATE runtime.cpp)
