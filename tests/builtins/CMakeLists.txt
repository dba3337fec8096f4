file(GLOB sources CONFIGURE_DEPENDS *.cpp)
heddle_add_test(builtins SOURCES ${sources} EACH_CPU EACH_ORIGIN)
target_compile_definitions(test-builtins PRIVATE FMT_HEADER_ONLY)
