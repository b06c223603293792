kcf_add_test(core_test clock_test.cpp core_test.cpp option_table_test.cpp cores_test.cpp)
