kcf_add_test(mot_test mot_test.cpp)
