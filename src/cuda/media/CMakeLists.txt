# A module of its own, so that tracking on a GPU does not need nvJPEG. KCF_NVJPEG_ROOT may name the
# folder of NVIDIA's Python package, whose library has only its versioned name.
find_path(KCF_NVJPEG_INCLUDE_DIR nvjpeg.h
  HINTS ${CUDAToolkit_INCLUDE_DIRS} ${KCF_NVJPEG_ROOT}/include)
find_library(KCF_NVJPEG_LIBRARY NAMES nvjpeg libnvjpeg.so.${CUDAToolkit_VERSION_MAJOR}
  HINTS ${CUDAToolkit_LIBRARY_DIR} ${KCF_NVJPEG_ROOT}/lib)
if(NOT KCF_NVJPEG_INCLUDE_DIR OR NOT KCF_NVJPEG_LIBRARY OR CUDAToolkit_VERSION VERSION_LESS 12.1)
  message(WARNING "nvJPEG 12.1 or later was not found. JPEG files will be decoded on the CPU.")
  return()
endif()
kcf_add_module(kcf_nvjpeg nvjpeg_module.cpp)
target_include_directories(kcf_nvjpeg SYSTEM PRIVATE ${KCF_NVJPEG_INCLUDE_DIR})
target_link_libraries(kcf_nvjpeg PRIVATE kcf_cuda_core ${KCF_NVJPEG_LIBRARY})

# By itself, CMake would forget a folder inside the checkout, such as a virtual environment's.
cmake_path(GET KCF_NVJPEG_LIBRARY PARENT_PATH kcf_nvjpeg_folder)
set_property(TARGET kcf_nvjpeg APPEND PROPERTY INSTALL_RPATH ${kcf_nvjpeg_folder})
