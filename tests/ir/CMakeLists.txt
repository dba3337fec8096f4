add_executable(heddle-opt heddle_opt.cpp)
target_link_libraries(heddle-opt PRIVATE
  heddle_compiler_loops heddle_compiler_memory heddle_compiler_all -l:libz.a -l:libzstd.a)

find_program(FILE_CHECK FileCheck HINTS ${HEDDLE_LLVM_ROOT}/bin REQUIRED)

file(GLOB_RECURSE inputs CONFIGURE_DEPENDS *.ll)
foreach(input IN LISTS inputs)
  get_filename_component(name ${input} NAME_WE)
  add_test(NAME ir-${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check $<TARGET_FILE:heddle-opt> ${FILE_CHECK} ${input})
endforeach()
