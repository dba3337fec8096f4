add_library(heddle_llvm INTERFACE)
target_include_directories(heddle_llvm SYSTEM INTERFACE ${HEDDLE_LLVM_ROOT}/include)
target_link_directories(heddle_llvm INTERFACE ${HEDDLE_LLVM_ROOT}/lib)

option(HEDDLE_STATIC_LLVM "Link LLVM into the compiler: slower to link, faster to start" ON)
if(HEDDLE_STATIC_LLVM)
  include(${PROJECT_SOURCE_DIR}/cmake/static_llvm.cmake)
  heddle_link_static_llvm(heddle_llvm)
else()
  target_link_libraries(heddle_llvm INTERFACE clang-cpp LLVM)
endif()

# Everything but the process itself, as a library so that the IR tests can run single passes.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS support/*.cpp lowering/*.cpp frontend/*.cpp cpu/*.cpp)
add_custom_command(
  OUTPUT compiler_runtime.o
  COMMAND ${HEDDLE_LLVM_ROOT}/bin/clang -c -I${HEDDLE_LLVM_ROOT}/lib/clang/22/lib/linux
          ${CMAKE_CURRENT_SOURCE_DIR}/cpu/target/x86/compiler_runtime.s -o compiler_runtime.o
  DEPENDS cpu/target/x86/compiler_runtime.s
  VERBATIM)
add_library(heddle_passes STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/compiler_runtime.o)
target_link_libraries(heddle_passes PUBLIC heddle_builtins heddle_protocol heddle_llvm lldELF lldCommon
  -l:libz.a -l:libzstd.a)
# The time goes to LLVM's own code; more optimization here only slows the build.
target_compile_options(heddle_passes PUBLIC -O1)

file(GLOB sources CONFIGURE_DEPENDS service/*.cpp)
add_executable(heddle-compiler ${sources})
target_link_libraries(heddle-compiler PRIVATE heddle_passes SPIRV-Tools)
target_link_options(heddle-compiler PRIVATE LINKER:--wrap=open)
if(HEDDLE_STATIC_LLVM)
  # The application's LD_LIBRARY_PATH may lead to older ones.
  target_link_options(heddle-compiler PRIVATE -static-libstdc++ -static-libgcc)
endif()
set_target_properties(heddle-compiler PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/heddle)

# A string literal and not #embed, whose files ccache does not watch.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  frontend/prelude.cl frontend/rare_builtins.cl)
file(READ ${HEDDLE_LLVM_ROOT}/lib/clang/22/include/opencl-c-base.h base_header)
file(READ frontend/prelude.cl prelude)
file(READ frontend/rare_builtins.cl rare_builtins)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/prelude.inc
  CONTENT "R\"prelude(@base_header@\n@prelude@\n@rare_builtins@)prelude\"\n" @ONLY)
