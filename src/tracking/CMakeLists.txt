target_sources(kcf_objects PRIVATE
  box.cpp engine.cpp fft_workspace.cpp inspection.cpp multi_tracker.cpp options.cpp sources.cpp
  tracker.cpp
  cpu/cpu_engine.cpp cpu/stages.cpp
  long_term/camera_motion.cpp long_term/cascade_training.cpp long_term/decision.cpp
  long_term/descriptor.cpp long_term/detector.cpp long_term/distractors.cpp long_term/gallery.cpp
  long_term/long_term.cpp long_term/redetection.cpp long_term/sweep.cpp long_term/verification.cpp
  saving/long_term.cpp saving/options.cpp saving/target.cpp)
