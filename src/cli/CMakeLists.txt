# For the settings and the names of cache files. An archive, so that only those are linked.
add_library(heddle_runtime STATIC $<FILTER:$<TARGET_OBJECTS:heddle_host>,INCLUDE,/runtime/>)
set_target_properties(heddle_runtime PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(heddle_runtime PUBLIC heddle_protocol)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(heddle-command ${sources})
set_target_properties(heddle-command PROPERTIES OUTPUT_NAME heddle)
target_compile_definitions(heddle-command PRIVATE
  CL_HPP_ENABLE_EXCEPTIONS CL_HPP_TARGET_OPENCL_VERSION=300)
target_compile_options(heddle-command PRIVATE -O1)
# The doctor needs a process that has not loaded the system's libstdc++.
target_link_libraries(heddle-command PRIVATE heddle_runtime OpenCL -static-libstdc++)

configure_file(heddle.1.in ${PROJECT_BINARY_DIR}/share/man/man1/heddle.1 @ONLY)
