heddle_add_test(frontend SOURCES cxx_test.cpp process_test.cpp source_test.cpp spir_test.cpp
  spirv_test.cpp spirv_linking_test.cpp spirv_memory_test.cpp spirv_refusals_test.cpp
  spirv_sycl_test.cpp ../api/helpers.cpp)
target_link_libraries(test-frontend PRIVATE GTest::gmock heddle_protocol SPIRV-Tools)
target_compile_definitions(test-frontend PRIVATE
  HEDDLE_COMPILER="$<TARGET_FILE:heddle-compiler>"
  HEDDLE_LLVM_AS="${HEDDLE_LLVM_ROOT}/bin/llvm-as")
