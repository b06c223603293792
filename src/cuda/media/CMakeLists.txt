# A module of its own, so that tracking on a GPU does not need nvJPEG. KCF_NVJPEG_ROOT may name the
# folder of NVIDIA's Python package, whose library has only its versioned name. A build by pip has that package.
set(package nvidia/cu${CUDAToolkit_VERSION_MAJOR})
find_path(KCF_NVJPEG_INCLUDE_DIR nvjpeg.h
  HINTS ${CUDAToolkit_INCLUDE_DIRS} ${KCF_NVJPEG_ROOT}/include PATH_SUFFIXES ${package}/include)
find_library(KCF_NVJPEG_LIBRARY NAMES nvjpeg libnvjpeg.so.${CUDAToolkit_VERSION_MAJOR}
  HINTS ${CUDAToolkit_LIBRARY_DIR} ${KCF_NVJPEG_ROOT}/lib PATH_SUFFIXES ${package}/lib)
if(NOT KCF_NVJPEG_INCLUDE_DIR OR NOT KCF_NVJPEG_LIBRARY OR CUDAToolkit_VERSION VERSION_LESS 12.1)
  if(SKBUILD)
    message(FATAL_ERROR "nvJPEG 12.1 or later was not found. Install it with the CUDA toolkit, or turn KCF_WITH_CUDA off.")
  endif()
  message(WARNING "nvJPEG 12.1 or later was not found. JPEG files will be decoded on the CPU.")
  return()
endif()
kcf_add_module(kcf_nvjpeg nvjpeg_module.cpp)
target_include_directories(kcf_nvjpeg SYSTEM PRIVATE ${KCF_NVJPEG_INCLUDE_DIR})
target_link_libraries(kcf_nvjpeg PRIVATE kcf_cuda_core ${KCF_NVJPEG_LIBRARY})

if(SKBUILD)
  # Where the extra `cuda` puts it, and not pip's temporary folder, which anyone could make anew.
  set(folders "$ORIGIN/../../../${package}/lib" ${CUDAToolkit_LIBRARY_DIR})
  set_property(TARGET kcf_nvjpeg PROPERTY INSTALL_RPATH_USE_LINK_PATH OFF)
else()
  # By itself, CMake would forget a folder inside the checkout, such as a virtual environment's.
  cmake_path(GET KCF_NVJPEG_LIBRARY PARENT_PATH folders)
endif()
set_property(TARGET kcf_nvjpeg APPEND PROPERTY INSTALL_RPATH ${folders})
