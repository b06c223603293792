kcf_add_test(mot_test assignment_test.cpp detection_tracker_test.cpp tracker_test.cpp)
