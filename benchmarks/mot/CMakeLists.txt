if(TARGET kcf_datasets)
  add_executable(crowd_picture crowd_picture.cpp)
  target_link_libraries(crowd_picture PRIVATE kcf_datasets)
endif()
