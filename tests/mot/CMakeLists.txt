kcf_add_test(mot_test assignment_test.cpp life_test.cpp tracker_test.cpp)
