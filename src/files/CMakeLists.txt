target_sources(kcf_io PRIVATE file.cpp guard.cpp lines.cpp secrets.cpp)
