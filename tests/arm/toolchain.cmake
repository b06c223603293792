# Builds for aarch64 with Debian's cross compiler, and runs the tests under qemu. The environment's
# KCF_ARM_ROOT is a folder with Debian's arm64 packages unpacked in it.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_SYSROOT $ENV{KCF_ARM_ROOT})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()

set(libraries ${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu)
set(ENV{PKG_CONFIG_LIBDIR} ${libraries}/pkgconfig)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
# The folder's C library may be newer than the compiler's, so their headers must not mix.
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES
  ${CMAKE_SYSROOT}/usr/include/aarch64-linux-gnu ${CMAKE_SYSROOT}/usr/include)
set(OpenCV_DIR ${CMAKE_CURRENT_LIST_DIR})

# Unpacking leaves libz.so pointing out of the folder, and makes no links to BLAS and LAPACK.
set(ZLIB_LIBRARY ${CMAKE_SYSROOT}/lib/aarch64-linux-gnu/libz.so.1 CACHE FILEPATH "")
set(search ${CMAKE_SYSROOT}/lib/aarch64-linux-gnu:${libraries}:${libraries}/blas:${libraries}/lapack)
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-rpath-link,${search})

set(CMAKE_CROSSCOMPILING_EMULATOR ${CMAKE_CURRENT_LIST_DIR}/emulate)
