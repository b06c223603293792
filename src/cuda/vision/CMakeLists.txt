target_sources(kcf_cuda PRIVATE
  call.cpp cascade.cu channels.cu flow.cu integral.cu matcher.cu suppression.cu)

# Without fused multiply-adds, these round exactly as the CPU does.
set_property(SOURCE channels.cu suppression.cu TARGET_DIRECTORY kcf_cuda
  APPEND PROPERTY COMPILE_OPTIONS --fmad=false)
