target_sources(kcf_cuda PRIVATE
  cuda_engine.cpp cufft_route.cpp frame_feeder.cpp queue.cpp
  fused_kernel.cu levels_kernel.cu network_pass.cu sample_kernel.cu stage_kernels.cu
  # libkcf hides its own copy.
  ${PROJECT_SOURCE_DIR}/src/tracking/fft_workspace.cpp)
# The approximations are far finer than the noise in a frame, and repeat exactly.
set_property(SOURCE fused_kernel.cu sample_kernel.cu stage_kernels.cu TARGET_DIRECTORY kcf_cuda
  PROPERTY COMPILE_OPTIONS --use_fast_math)
