find_program(FILE_CHECK FileCheck HINTS ${HEDDLE_LLVM_ROOT}/bin REQUIRED)

file(GLOB kernels CONFIGURE_DEPENDS *.cl)
foreach(kernel IN LISTS kernels)
  get_filename_component(name ${kernel} NAME_WE)
  add_test(NAME pipeline-${name}
    COMMAND ${PROJECT_SOURCE_DIR}/tests/ir/check
            $<TARGET_FILE:heddle-compiler> ${FILE_CHECK} ${kernel})
endforeach()

# The benchmark's kernels must compile for both of AArch64's instruction sets.
file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bench/kernels/*.cl)
foreach(isa IN ITEMS neon sve256)
  add_test(NAME compile-for-${isa}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compile-all $<TARGET_FILE:heddle-compiler> ${isa} ${kernels})
endforeach()
