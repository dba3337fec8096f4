file(GLOB sources CONFIGURE_DEPENDS harness/*.cpp workloads/*.cpp)
add_executable(heddle-bench ${sources})
target_include_directories(heddle-bench PRIVATE .)
target_compile_definitions(heddle-bench PRIVATE
  FMT_HEADER_ONLY
  HEDDLE_BENCH_KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels"
  HEDDLE_BENCH_VENDORS="${PROJECT_BINARY_DIR}/icd")
# Intel's runtime lists no platform in a process that has loaded Debian's older libstdc++.
target_link_libraries(heddle-bench PRIVATE OpenCL -static-libstdc++)

foreach(cpu IN LISTS HEDDLE_INSTRUCTION_SETS)
  foreach(specialize IN ITEMS 0 eager)
    set(test bench-${cpu}-specialize-${specialize})
    add_test(NAME ${test} COMMAND heddle-bench --check)
    set_tests_properties(${test} PROPERTIES
      ENVIRONMENT "HEDDLE_CPU=${cpu};HEDDLE_SPECIALIZE=${specialize};HEDDLE_CACHE=0")
  endforeach()
endforeach()
