add_library(crashing-driver MODULE crashing_driver.cpp)
set_target_properties(crashing-driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

heddle_add_test(command SOURCES command_test.cpp)
target_link_libraries(test-command PRIVATE GTest::gmock)
add_dependencies(test-command heddle-command crashing-driver)
target_compile_definitions(test-command PRIVATE
  HEDDLE_COMMAND="$<TARGET_FILE:heddle-command>"
  HEDDLE_LIBRARY="$<TARGET_FILE:heddle>"
  HEDDLE_CRASHING_DRIVER="$<TARGET_FILE:crashing-driver>"
  HEDDLE_BUILD_FOLDER="${PROJECT_BINARY_DIR}"
  HEDDLE_CMAKE="${CMAKE_COMMAND}")
