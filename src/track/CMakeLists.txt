target_sources(kcf_objects PRIVATE
  box.cpp camera_motion.cpp inspection.cpp multi_tracker.cpp shell.cpp tracker.cpp
  fill/blend.cpp fill/filler.cpp fill/labelling.cpp
  long_term/cascade_training.cpp long_term/decision.cpp long_term/descriptor.cpp
  long_term/detector.cpp long_term/distractors.cpp long_term/gallery.cpp long_term/long_term.cpp
  long_term/redetection.cpp long_term/sweep.cpp long_term/verification.cpp
  mot/appearance.cpp mot/assignment.cpp mot/association.cpp mot/batch.cpp mot/detections.cpp
  mot/motion_model.cpp mot/noise_learner.cpp mot/offline.cpp mot/past.cpp mot/path.cpp mot/reel.cpp
  mot/saving.cpp mot/scene.cpp
  mot/score_scale.cpp mot/track_record.cpp mot/track_set.cpp mot/tracker.cpp
  saving/long_term.cpp saving/options.cpp saving/target.cpp)
