kcf_add_test(mot_test
  assignment_test.cpp late_test.cpp life_test.cpp noise_test.cpp offline_test.cpp tracker_test.cpp)
