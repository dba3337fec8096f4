add_library(heddle_test_support STATIC opencl.cpp process.cpp)
target_include_directories(heddle_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(heddle_test_support PUBLIC OpenCL)
target_compile_definitions(heddle_test_support PRIVATE
  BUILD_PROGRAM="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/build-program")
# The time of a test goes to the driver; optimizing the test itself only slows the build.
target_compile_options(heddle_test_support PUBLIC -O0)

add_executable(build-program build_program.cpp)
target_link_libraries(build-program PRIVATE heddle_test_support)

add_library(heddle_test_main STATIC main.cpp)
target_link_libraries(heddle_test_main PUBLIC heddle_test_support GTest::gtest)
add_dependencies(heddle_test_main build-program)
