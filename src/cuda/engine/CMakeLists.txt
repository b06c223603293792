target_sources(kcf_cuda PRIVATE
  cuda_engine.cpp cufft_route.cpp frame_feeder.cpp packing.cpp queue.cpp
  fused/large.cu fused/route.cpp fused/small.cu
  levels_kernel.cu network_pass.cu sample_kernel.cu stage_kernels.cu
  # libkcf hides its own copy.
  ${PROJECT_SOURCE_DIR}/src/engine/fft_workspace.cpp)
# The approximations are far finer than the noise in a frame, and repeat exactly.
set_property(SOURCE fused/large.cu fused/small.cu sample_kernel.cu stage_kernels.cu
  TARGET_DIRECTORY kcf_cuda PROPERTY COMPILE_OPTIONS --use_fast_math)
