# `cmake --install`, and the .deb that `cpack` makes of the same files.
# As a plain file, which is not stripped: gdb finds kernels through two of its symbols.
install(FILES $<TARGET_FILE:heddle> DESTINATION lib)
install(TARGETS heddle-compiler RUNTIME DESTINATION lib/heddle)
install(TARGETS heddle-command RUNTIME DESTINATION bin)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/heddle)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/heddle RENAME copyright)

# The notices of the libraries that are linked in.
foreach(pair IN ITEMS cli11:libcli11-dev flatbuffers:libflatbuffers-dev fmt:libfmt-dev
    json:nlohmann-json3-dev llvm:libllvm22 spirv-tools:spirv-tools xxhash:libxxhash-dev zlib:zlib1g
    zstd:libzstd1)
  string(REGEX MATCH "(.*):(.*)" pair ${pair})
  install(FILES /usr/share/doc/${CMAKE_MATCH_2}/copyright
    DESTINATION share/doc/heddle RENAME copyright.${CMAKE_MATCH_1})
endforeach()

function(heddle_install_compressed source destination)
  cmake_path(GET destination FILENAME name)
  cmake_path(GET destination PARENT_PATH folder)
  install(CODE "execute_process(COMMAND gzip -9n INPUT_FILE [[${source}]]
    OUTPUT_FILE [[${CMAKE_CURRENT_BINARY_DIR}/${name}]] COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${folder})
  # Left by root, it would stop the next user who packages.
  install(CODE "file(REMOVE [[${CMAKE_CURRENT_BINARY_DIR}/${name}]])")
endfunction()
heddle_install_compressed(${PROJECT_BINARY_DIR}/share/man/man1/heddle.1 share/man/man1/heddle.1.gz)
heddle_install_compressed(${PROJECT_SOURCE_DIR}/CHANGELOG.md share/doc/heddle/NEWS.gz)
string(TIMESTAMP today "%a, %d %b %Y %H:%M:%S +0000" UTC)
configure_file(debian/changelog.in changelog @ONLY)
heddle_install_compressed(${CMAKE_CURRENT_BINARY_DIR}/changelog share/doc/heddle/changelog.gz)

set(HEDDLE_ICD_FOLDER /etc/OpenCL/vendors CACHE STRING
  "Where `cmake --install` registers the driver; empty for nowhere")
configure_file(register.cmake.in register.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/register.cmake COMPONENT System)
install(FILES debian/lintian-overrides DESTINATION share/lintian/overrides RENAME heddle COMPONENT System)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME heddle)
set(CPACK_PACKAGE_CONTACT "The Heddle project <heddle@example.org>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL driver that runs kernels on the CPU")
set(CPACK_PACKAGE_DESCRIPTION
  "Heddle runs OpenCL kernels on every core and vector lane of the processor,\nand on NVIDIA's GPUs.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
if(HEDDLE_ARCHITECTURE STREQUAL aarch64)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36), libsleef3, ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
file(CONFIGURE OUTPUT conffiles CONTENT "${HEDDLE_ICD_FOLDER}/heddle.icd\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/debian/triggers)
if(HEDDLE_ICD_FOLDER)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/conffiles)
endif()
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
