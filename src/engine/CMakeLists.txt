target_sources(kcf_objects PRIVATE
  belief.cpp engine.cpp fft_workspace.cpp options.cpp cpu/cpu_engine.cpp cpu/stages.cpp)
