target_sources(kcf_objects PRIVATE sampler.cpp)
