target_sources(kcf_objects PRIVATE
  box.cpp engine.cpp fft_runner.cpp multi_tracker.cpp options.cpp sources.cpp tracker.cpp
  cpu/cpu_engine.cpp cpu/stages.cpp)
