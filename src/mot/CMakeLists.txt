target_sources(kcf_objects PRIVATE
  assignment.cpp association.cpp camera_motion.cpp detection_tracker.cpp detections.cpp
  saving.cpp source.cpp track_record.cpp tracker.cpp)
