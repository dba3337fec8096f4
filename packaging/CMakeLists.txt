# `cmake --install`, and the .deb and the tarball that `cpack` makes of the same files.
# As a plain file, which is not stripped: gdb finds kernels through two of its symbols.
install(FILES $<TARGET_FILE:heddle> DESTINATION lib)
install(TARGETS heddle-compiler RUNTIME DESTINATION lib/heddle)
install(TARGETS heddle-command RUNTIME DESTINATION bin)
install(FILES ${PROJECT_BINARY_DIR}/share/man/man1/heddle.1 DESTINATION share/man/man1)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/heddle)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/heddle RENAME copyright)
install(FILES /usr/share/doc/libllvm22/copyright DESTINATION share/doc/heddle RENAME copyright.llvm)
install(FILES /usr/share/doc/libzstd1/copyright DESTINATION share/doc/heddle RENAME copyright.zstd)
install(FILES /usr/share/doc/spirv-tools/copyright
  DESTINATION share/doc/heddle RENAME copyright.spirv-tools)

set(HEDDLE_ICD_FOLDER /etc/OpenCL/vendors CACHE STRING
  "Where `cmake --install` registers the driver; empty for nowhere")
find_library(SLEEF_LIBRARY sleef REQUIRED)
configure_file(install_extras.cmake.in install_extras.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/install_extras.cmake)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME heddle)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME heddle-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Heddle project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL driver that runs kernels on the CPU")
set(CPACK_PACKAGE_DESCRIPTION "Heddle runs OpenCL kernels on every core and vector lane of an x86-64 processor.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/package_kinds.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Only kernels link to it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libsleef3)
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
include(CPack)
