# The programs' time goes to the library, so optimising them further only slows the build.
add_compile_options($<$<CONFIG:Release>:-O1>)

# What the programs share.
add_library(kcf_apps STATIC command_line.cpp program.cpp)
target_link_libraries(kcf_apps PUBLIC kcf_io)

add_executable(kcf_program
  kcf/main.cpp
  kcf/info.cpp)
set_target_properties(kcf_program PROPERTIES OUTPUT_NAME kcf)
target_link_libraries(kcf_program PRIVATE kcf_apps)

install(TARGETS kcf_program)
