# libheddle.so: the entry points, the object model and the CPU device.
file(GLOB sources CONFIGURE_DEPENDS *.cpp ../runtime/*.cpp ../devices/cpu/*.cpp
  ../devices/cpu/check/*.cpp)

# An object library, so that the fuzzers can link the same code.
add_library(heddle_host OBJECT ${sources})
target_link_libraries(heddle_host PUBLIC heddle_protocol PRIVATE heddle_library_options)
set_source_files_properties(../runtime/error.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_library(heddle SHARED)
target_link_libraries(heddle PRIVATE heddle_host)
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
