target_sources(kcf_objects PRIVATE
  block_alignment.cpp box.cpp camera_motion.cpp inspection.cpp multi_tracker.cpp
  shell.cpp tracker.cpp
  fill/blend.cpp fill/filler.cpp fill/labelling.cpp fill/straight_path.cpp
  long_term/long_term.cpp long_term/match.cpp long_term/scan.cpp long_term/search.cpp
  long_term/sketch.cpp
  mot/appearance.cpp mot/assignment.cpp mot/association.cpp mot/batch.cpp mot/colour_counts.cpp
  mot/detections.cpp
  mot/motion_model.cpp mot/noise_learner.cpp mot/offline.cpp mot/past.cpp mot/path.cpp mot/reel.cpp
  mot/saving.cpp mot/scene.cpp
  mot/score_scale.cpp mot/track_record.cpp mot/track_set.cpp mot/tracker.cpp
  saving/options.cpp saving/target.cpp)
