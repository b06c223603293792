kcf_add_test(core_test core_test.cpp cores_test.cpp)
