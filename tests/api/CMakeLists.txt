file(GLOB sources CONFIGURE_DEPENDS *.cpp)
heddle_add_test(api SOURCES ${sources})
# Most of each file's build time would go to GoogleTest's header.
set_target_properties(test-api PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
target_compile_definitions(test-api PRIVATE
  FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
  LIBRARY="$<TARGET_FILE:heddle>"
  BUILD_PROGRAM="$<TARGET_FILE:build-program>"
  IS_SANITIZED=$<BOOL:${HEDDLE_SANITIZERS}>)
