# It uses the runtime for the settings and for the names of cache files.
heddle_add_layer(cli cli OBJECT USES heddle_runtime)
target_compile_definitions(heddle_cli PRIVATE
  CL_HPP_ENABLE_EXCEPTIONS CL_HPP_TARGET_OPENCL_VERSION=300)
target_compile_options(heddle_cli PRIVATE -O1)

add_executable(heddle-command)
set_target_properties(heddle-command PROPERTIES OUTPUT_NAME heddle)
# The doctor needs a process that has not loaded the system's libstdc++.
target_link_libraries(heddle-command PRIVATE heddle_cli -static-libstdc++ -static-libgcc)
target_link_options(heddle-command PRIVATE LINKER:--gc-sections,--as-needed)

configure_file(heddle.1.in ${PROJECT_BINARY_DIR}/share/man/man1/heddle.1 @ONLY)
