# A user's project in C. `check` puts the source beside this file.
cmake_minimum_required(VERSION 3.22)
project(c_consumer LANGUAGES C)

find_package(kcf 0.1 REQUIRED)
add_executable(c_consumer c_test.c)
target_link_libraries(c_consumer PRIVATE kcf::kcf)
