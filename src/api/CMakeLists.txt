# Linking heddle_api gives the whole library. It holds objects, since nothing refers to the exported
# functions that an archive would have to be searched for.
heddle_add_layer(api api OBJECT USES heddle_cpu heddle_cuda)
target_link_libraries(heddle_api PRIVATE heddle_library_options)

add_library(heddle SHARED)
target_link_libraries(heddle PRIVATE heddle_api)
# It is never unloaded, since its threads and the application's exit handlers may still use it.
target_link_options(heddle PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-Bsymbolic,--gc-sections
  LINKER:-z,nodelete)

# gdb takes this only for a global symbol. It is still not exported.
add_custom_command(TARGET heddle POST_BUILD
  COMMAND ${CMAKE_OBJCOPY} --globalize-symbol=__jit_debug_descriptor $<TARGET_FILE:heddle>)

if(NOT HEDDLE_SANITIZERS)
  target_link_options(heddle PRIVATE -static-libstdc++ -static-libgcc)
  # The C library by its own name: its linker script would make the dynamic linker a dependency too.
  target_link_options(heddle PRIVATE -nolibc)
  target_link_libraries(heddle PRIVATE -l:libc.so.6 -l:libc_nonshared.a)
endif()

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/icd/heddle.icd CONTENT "$<TARGET_FILE:heddle>\n")
