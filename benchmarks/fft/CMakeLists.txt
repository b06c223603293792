add_executable(fft_benchmark fft_benchmark.cpp)
target_link_libraries(fft_benchmark PRIVATE kcf kcf_internal benchmark::benchmark)
target_compile_definitions(fft_benchmark PRIVATE $<$<BOOL:${KCF_WITH_FFTW}>:KCF_WITH_FFTW>)
