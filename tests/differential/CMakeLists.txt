file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(heddle-differential ${sources})
target_include_directories(heddle-differential PRIVATE
  ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/bench)
target_compile_definitions(heddle-differential PRIVATE
  FMT_HEADER_ONLY CL_HPP_ENABLE_EXCEPTIONS CL_HPP_TARGET_OPENCL_VERSION=300)
# With its own libstdc++ it also runs on Intel's runtime, which is a check on the reference.
target_link_libraries(heddle-differential PRIVATE OpenCL -static-libstdc++)

# Some optimizations are for x86 alone.
add_test(NAME differential
  COMMAND heddle-differential --count 600 --take-turns --no-shrink --failures 5 --jobs 2
    --require-fired $<STREQUAL:${HEDDLE_ARCHITECTURE},x86>)
set_tests_properties(differential PROPERTIES
  ENVIRONMENT OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/icd PROCESSORS 2)
