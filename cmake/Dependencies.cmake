# Finds what libkcf needs. FFTW, CUDA and the network's libraries are used when found, unless their
# option says otherwise.

find_package(OpenCV REQUIRED COMPONENTS core imgproc)
find_package(Threads REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HWY REQUIRED IMPORTED_TARGET libhwy>=1.0)
pkg_check_modules(PUGIXML REQUIRED IMPORTED_TARGET pugixml)

pkg_check_modules(FFTW QUIET IMPORTED_TARGET fftw3f)
option(KCF_WITH_FFTW "Build the FFTW back end, which is under the GPL" ${FFTW_FOUND})
if(KCF_WITH_FFTW AND NOT FFTW_FOUND)
  message(FATAL_ERROR "KCF_WITH_FFTW is on, but single-precision FFTW (fftw3f) was not found")
endif()

set(kcf_found_network OFF)
if(NOT DEFINED KCF_WITH_NETWORK OR KCF_WITH_NETWORK)
  find_package(Protobuf QUIET)
  if(Protobuf_FOUND)
    # Debian 13's adds /usr to the prefixes, which would hide a virtual environment's Python.
    set(kcf_prefixes "${CMAKE_PREFIX_PATH}")
    find_package(ONNX CONFIG QUIET)
    set(CMAKE_PREFIX_PATH "${kcf_prefixes}")
  endif()
  find_path(KCF_XNNPACK_INCLUDE_DIR xnnpack.h)
  find_path(KCF_PTHREADPOOL_INCLUDE_DIR pthreadpool.h)  # which xnnpack.h includes
  find_library(KCF_XNNPACK_LIBRARY XNNPACK)
  if(ONNX_FOUND AND KCF_XNNPACK_INCLUDE_DIR AND KCF_PTHREADPOOL_INCLUDE_DIR AND KCF_XNNPACK_LIBRARY)
    set(kcf_found_network ON)
  endif()
endif()
option(KCF_WITH_NETWORK "Build the module that loads and runs networks" ${kcf_found_network})
if(KCF_WITH_NETWORK AND NOT kcf_found_network)
  message(FATAL_ERROR "KCF_WITH_NETWORK is on, but ONNX, Protobuf, XNNPACK or pthreadpool is missing")
endif()

set(kcf_found_cuda OFF)
if(NOT DEFINED KCF_WITH_CUDA)
  find_package(CUDAToolkit 12 QUIET)
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE
      AND TARGET CUDA::cufft AND TARGET CUDA::cublas)
    set(kcf_found_cuda ON)
  endif()
endif()
option(KCF_WITH_CUDA "Build the CUDA module" ${kcf_found_cuda})
if(KCF_WITH_CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # Code for 8.0 also runs on 8.6 and 8.9. Any later card can use Turing's PTX, and from Hopper
    # on Hopper's, which has clusters. Toolkits before 12.8 do not know Blackwell.
    set(kcf_architectures 75 80-real 87-real 90)
    if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
      list(APPEND kcf_architectures 100-real 120-real)
    endif()
    set(CMAKE_CUDA_ARCHITECTURES ${kcf_architectures} CACHE STRING "CUDA architectures")
  endif()
  if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})  # nvcc need not be on the PATH
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "CUDA compiler")
  endif()
  enable_language(CUDA)
endif()

message(STATUS "kcf: OpenCV ${OpenCV_VERSION}, FFTW ${KCF_WITH_FFTW}, CUDA ${KCF_WITH_CUDA}, "
  "network ${KCF_WITH_NETWORK}")
