target_sources(kcf_objects PRIVATE
  checks.cpp integral.cpp view.cpp
  cascade/cpu_cascade.cpp cascade/cpu_channels.cpp cascade/model_file.cpp
  cascade/scaled_cascade.cpp cascade/soft_cascade.cpp cascade/suppression.cpp
  flow/brox_flow.cpp flow/cpu_flow.cpp
  matcher/cpu_matcher.cpp matcher/matcher.cpp)

# Without fused multiply-adds, every processor and the GPU round these alike.
set_property(SOURCE cascade/cpu_channels.cpp cascade/suppression.cpp TARGET_DIRECTORY kcf_objects
  APPEND PROPERTY COMPILE_OPTIONS -ffp-contract=off)
# Lets the compiler work out both sides of a choice, which these loops need to become vector code.
set_property(SOURCE cascade/cpu_channels.cpp flow/cpu_flow.cpp TARGET_DIRECTORY kcf_objects
  APPEND PROPERTY COMPILE_OPTIONS -fno-trapping-math)
