target_sources(kcf_objects PRIVATE
  engine.cpp fft_workspace.cpp options.cpp cpu/cpu_engine.cpp cpu/stages.cpp)
