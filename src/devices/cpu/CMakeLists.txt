add_subdirectory(check)

heddle_add_layer(cpu devices/cpu USES heddle_cpu_check)
target_link_libraries(heddle_cpu PRIVATE heddle_library_options)
