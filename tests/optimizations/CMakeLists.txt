file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/autotuner_test.cpp$")

heddle_add_test(optimizations SOURCES ${sources} ../api/helpers.cpp)
target_include_directories(test-optimizations PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(test-optimizations PRIVATE BUILD_PROGRAM="$<TARGET_FILE:build-program>")
# Each test picks its own instruction set. This skips them on a machine without AVX2.
set_property(TEST optimizations APPEND PROPERTY ENVIRONMENT HEDDLE_CPU=avx2)

# It calls the library's own code, and so uses no loader.
add_executable(test-autotuner autotuner_test.cpp)
target_link_libraries(test-autotuner PRIVATE heddle_cpu GTest::gtest_main)
target_compile_options(test-autotuner PRIVATE -UFMT_HEADER_ONLY -O0)
heddle_add_run(autotuner test-autotuner)
target_compile_definitions(test-optimizations PRIVATE
  MANUAL="${PROJECT_SOURCE_DIR}/docs/optimizations.md")
