target_sources(kcf_cuda PRIVATE to_bgr.cu)
