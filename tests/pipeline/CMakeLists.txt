find_program(FILE_CHECK FileCheck HINTS ${HEDDLE_LLVM_ROOT}/bin REQUIRED)

file(GLOB kernels CONFIGURE_DEPENDS *.cl)
foreach(kernel IN LISTS kernels)
  get_filename_component(name ${kernel} NAME_WE)
  add_test(NAME pipeline-${name}
    COMMAND ${PROJECT_SOURCE_DIR}/tests/ir/check
            $<TARGET_FILE:heddle-compiler> ${FILE_CHECK} ${kernel})
endforeach()
