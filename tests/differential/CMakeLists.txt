file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(heddle-differential ${sources})
target_compile_definitions(heddle-differential PRIVATE
  FMT_HEADER_ONLY CL_HPP_ENABLE_EXCEPTIONS CL_HPP_TARGET_OPENCL_VERSION=300)
# With its own libstdc++ it also runs on Intel's runtime, which is a check on the reference.
target_link_libraries(heddle-differential PRIVATE OpenCL -static-libstdc++)

foreach(seed IN ITEMS 1 61)
  add_test(NAME differential-from-seed-${seed}
    COMMAND heddle-differential --seed ${seed} --count 60 --take-turns --no-shrink --failures 5)
  set_tests_properties(differential-from-seed-${seed} PROPERTIES
    ENVIRONMENT OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/icd)
endforeach()
