target_sources(kcf_objects PRIVATE assignment.cpp association.cpp detection_tracker.cpp)
