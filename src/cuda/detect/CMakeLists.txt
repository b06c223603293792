target_sources(kcf_cuda PRIVATE stages.cu)
