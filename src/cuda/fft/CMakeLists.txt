target_sources(kcf_cuda PRIVATE blas.cpp cufft_fft.cpp elementwise.cu)
