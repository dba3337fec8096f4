# These hold on any two devices, whatever memory they have.
heddle_add_test(domains SOURCES command_buffer_test.cpp migration_test.cpp ../api/helpers.cpp TWO_GPUS)
target_link_libraries(test-domains PRIVATE GTest::gmock)

add_executable(test-stand-in stand_in_test.cpp ../api/helpers.cpp)
target_link_libraries(test-stand-in PRIVATE heddle_test_main GTest::gmock)
add_dependencies(test-stand-in heddle)
heddle_add_run(stand-in test-stand-in ${HEDDLE_TWO_GPUS} HEDDLE_AS_GPU_MEMORY=64)
