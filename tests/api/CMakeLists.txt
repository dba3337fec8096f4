file(GLOB sources CONFIGURE_DEPENDS *.cpp)
heddle_add_test(api SOURCES ${sources})
target_link_libraries(test-api PRIVATE heddle_os)
target_include_directories(test-api PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(test-api PRIVATE
  FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
  LIBRARY="$<TARGET_FILE:heddle>"
  BUILD_PROGRAM="$<TARGET_FILE:build-program>")
if(HEDDLE_SANITIZERS)
  target_compile_definitions(test-api PRIVATE IS_SANITIZED)
endif()
