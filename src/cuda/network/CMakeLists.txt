target_sources(kcf_cuda PRIVATE backbone.cu cuda_network.cpp head.cu stem.cu weights.cpp)
