target_sources(kcf_cuda PRIVATE backbone.cu cuda_network.cpp head.cu stem.cu weights.cpp)
# The approximations are far finer than half precision, and repeat exactly.
set_property(SOURCE backbone.cu head.cu stem.cu TARGET_DIRECTORY kcf_cuda
  PROPERTY COMPILE_OPTIONS --use_fast_math)
