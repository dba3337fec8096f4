add_executable(test-check faults_test.cpp innocent_test.cpp objects_test.cpp checked.cpp)
target_link_libraries(test-check PRIVATE heddle_test_main GTest::gmock)
add_dependencies(test-check heddle)
heddle_add_run(check test-check HEDDLE_CHECK=1)

# Correct kernels from other tests must make no report, which would fail their commands.
heddle_add_run(services-checked test-services HEDDLE_CHECK=1)

add_executable(run-kernel run_kernel.cpp)
target_link_libraries(run-kernel PRIVATE heddle_test_support)
add_executable(plant-mistake plant_mistake.cpp)
target_link_libraries(plant-mistake PRIVATE heddle_test_support)

heddle_add_test(tools SOURCES debugger_test.cpp tools_test.cpp)
target_link_libraries(test-tools PRIVATE GTest::gmock)
target_compile_definitions(test-tools PRIVATE
  HEDDLE_COMMAND="$<TARGET_FILE:heddle-command>" RUN_KERNEL="$<TARGET_FILE:run-kernel>"
  PLANT_MISTAKE="$<TARGET_FILE:plant-mistake>")
add_dependencies(test-tools heddle-command plant-mistake run-kernel)
