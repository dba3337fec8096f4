# Each file is a libFuzzer target, fuzz-NAME in the asan preset, with a short seeded run as its test.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)

if(NOT HEDDLE_SANITIZERS)
  # Compiled but not linked, so that the linter sees them and a changed interface fails any build.
  add_library(heddle_fuzzers OBJECT ${sources})
  target_link_libraries(heddle_fuzzers PRIVATE heddle_cpu)
elseif(HEDDLE_SANITIZERS MATCHES fuzzer)
  foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(fuzz-${name} ${source})
    target_link_libraries(fuzz-${name} PRIVATE heddle_cpu)
    target_compile_options(fuzz-${name} PRIVATE -UFMT_HEADER_ONLY)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    add_test(NAME fuzz-${name} COMMAND fuzz-${name} -seed=1 -runs=3000)
  endforeach()
endif()
