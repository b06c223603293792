target_sources(kcf_objects PRIVATE calls.cpp options.cpp trackers.cpp)
