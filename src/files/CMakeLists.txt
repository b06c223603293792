target_sources(kcf_io PRIVATE file.cpp lines.cpp)
