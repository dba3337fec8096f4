heddle_add_layer(os os)
target_link_libraries(heddle_os PRIVATE heddle_library_options)
