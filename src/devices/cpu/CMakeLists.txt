add_subdirectory(check)

set(other_architectures x86.cpp aarch64.cpp)
list(REMOVE_ITEM other_architectures ${HEDDLE_ARCHITECTURE}.cpp)
set_source_files_properties(${other_architectures} PROPERTIES HEADER_FILE_ONLY ON)

heddle_add_layer(cpu devices/cpu USES heddle_cpu_check)
target_link_libraries(heddle_cpu PRIVATE heddle_library_options)
