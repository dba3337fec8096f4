find_program(FILE_CHECK FileCheck HINTS ${HEDDLE_LLVM_ROOT}/bin REQUIRED)

file(GLOB kernels CONFIGURE_DEPENDS *.cl)
foreach(kernel IN LISTS kernels)
  get_filename_component(name ${kernel} NAME_WE)
  add_test(NAME ir-${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check $<TARGET_FILE:heddle-compiler> ${FILE_CHECK} ${kernel})
endforeach()
