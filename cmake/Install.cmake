# Installs libkcf with its headers, its CMake and pkg-config files, and sets up CPack. The programs
# and modules install themselves. Nothing installed holds the prefix, so it can be moved.

install(TARGETS kcf EXPORT kcf LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
if(SKBUILD)
  return()
endif()

install(DIRECTORY include/kcf DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/kcf RENAME copyright)

include(CMakePackageConfigHelpers)
set(kcf_config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/kcf)
set(kcf_generated ${PROJECT_BINARY_DIR}/package)
configure_file(cmake/kcfConfig.cmake.in ${kcf_generated}/kcfConfig.cmake @ONLY)
write_basic_package_version_file(${kcf_generated}/kcfConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(EXPORT kcf NAMESPACE kcf:: FILE kcfTargets.cmake DESTINATION ${kcf_config_dir})
install(FILES ${kcf_generated}/kcfConfig.cmake ${kcf_generated}/kcfConfigVersion.cmake
  DESTINATION ${kcf_config_dir})

file(RELATIVE_PATH kcf_pc_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/kcf.pc.in ${kcf_generated}/kcf.pc @ONLY)
install(FILES ${kcf_generated}/kcf.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_CONTACT "The kcf authors")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libs)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libopencv-dev)  # The headers include OpenCV's.
  include(CPack)
endif()
