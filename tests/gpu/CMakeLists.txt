# These need a card, and skip themselves without one. scripts/test-gpu runs them with the rest.
add_executable(test-gpu gpu_test.cpp ../api/helpers.cpp)
target_link_libraries(test-gpu PRIVATE heddle_test_main GTest::gmock)
add_dependencies(test-gpu heddle)
heddle_add_run(gpu test-gpu HEDDLE_TEST_MODE=two-roots)
set_tests_properties(gpu PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  \\] 0 tests")

# The kernels of other tests, and of the benchmark, must at least compile for a GPU.
add_test(NAME ptx COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compile-kernels $<TARGET_FILE:heddle-compiler>
  ${PROJECT_SOURCE_DIR}/bench/kernels ${PROJECT_SOURCE_DIR}/tests/pipeline)
