# The baseline of process.py and gpu_decoding.py.
add_executable(decode_only decode_only.cpp)
target_link_libraries(decode_only PRIVATE kcf_datasets)
