add_library(heddle_llvm INTERFACE)
target_include_directories(heddle_llvm SYSTEM INTERFACE ${CMAKE_SYSROOT}${HEDDLE_LLVM_ROOT}/include)
target_link_directories(heddle_llvm INTERFACE ${CMAKE_SYSROOT}${HEDDLE_LLVM_ROOT}/lib)

include(${PROJECT_SOURCE_DIR}/cmake/static_llvm.cmake)
heddle_link_static_llvm(heddle_llvm)

# The time goes to LLVM's own code; more optimization here only slows the build.
target_compile_options(heddle_llvm INTERFACE -O1)

# The folders, from the bottom up. Each sees those that it uses, and what they use.
function(heddle_add_compiler_layer folder)
  cmake_path(GET folder FILENAME name)
  list(TRANSFORM ARGN PREPEND heddle_compiler_  OUTPUT_VARIABLE below)
  heddle_add_layer(compiler_${name} compiler/${folder} USES ${below})
  set_property(GLOBAL APPEND PROPERTY HEDDLE_COMPILER_LAYERS heddle_compiler_${name})
endfunction()

heddle_add_compiler_layer(support)
heddle_add_compiler_layer(lowering       support)
heddle_add_compiler_layer(frontend/spirv lowering)
heddle_add_compiler_layer(frontend       spirv)
heddle_add_compiler_layer(cpu/target     support)
heddle_add_compiler_layer(cpu/target/x86 target)
heddle_add_compiler_layer(cpu/target/aarch64 target)
heddle_add_compiler_layer(cpu/target/all x86 aarch64)
heddle_add_compiler_layer(cpu/item       lowering)
heddle_add_compiler_layer(cpu/analysis   item target)
heddle_add_compiler_layer(cpu/plan       analysis)
heddle_add_compiler_layer(cpu/vectorize  analysis)
heddle_add_compiler_layer(cpu/workgroup  plan)
heddle_add_compiler_layer(cpu/loops      plan vectorize)
heddle_add_compiler_layer(cpu/memory     workgroup)
heddle_add_compiler_layer(cpu/check      lowering)
heddle_add_compiler_layer(cpu/debug      workgroup)
heddle_add_compiler_layer(cpu/codegen    target)
heddle_add_compiler_layer(cpu            frontend loops memory check debug codegen)
heddle_add_compiler_layer(nvptx          frontend)
heddle_add_compiler_layer(service        cpu nvptx)
target_link_libraries(heddle_compiler_support PUBLIC heddle_protocol heddle_llvm)
target_link_libraries(heddle_compiler_spirv PRIVATE SPIRV-Tools)
target_link_libraries(heddle_compiler_item PUBLIC heddle_protocol_cpu)
target_link_libraries(heddle_compiler_check PUBLIC heddle_protocol_cpu)

add_custom_command(
  OUTPUT compiler_runtime.o
  COMMAND ${HEDDLE_LLVM_ROOT}/bin/clang --target=${CMAKE_SYSTEM_PROCESSOR}-linux-gnu -c
          -I${HEDDLE_LLVM_ROOT}/lib/clang/22/lib/linux
          ${CMAKE_CURRENT_SOURCE_DIR}/cpu/target/x86/compiler_runtime.S -o compiler_runtime.o
  DEPENDS cpu/target/x86/compiler_runtime.S
  VERBATIM)
target_sources(heddle_compiler_x86 PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/compiler_runtime.o)

# Has the linker wrap each mangled name in `file`, in any program with that layer: see support/wrap.h.
# Leaves those names in `wrapped`.
function(heddle_wrap_symbols layer file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(REGEX MATCHALL "_ZN[A-Za-z0-9_]+" symbols "${text}")
  foreach(symbol IN LISTS symbols)
    target_link_options(heddle_compiler_${layer} INTERFACE
      LINKER:--wrap=${symbol},--undefined=__wrap_${symbol})
  endforeach()
  set(wrapped ${symbols} PARENT_SCOPE)
endfunction()

heddle_wrap_symbols(support support/evolution_faults.cpp)
# Only their own object file calls two of those. Named first, this copy replaces it.
set(evolution ${CMAKE_CURRENT_BINARY_DIR}/ScalarEvolution.o)
execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND ${PROJECT_SOURCE_DIR}/cmake/call-by-symbol ${HEDDLE_LLVM_ROOT}/bin
          ${CMAKE_SYSROOT}${HEDDLE_LLVM_ROOT}/lib/libLLVMAnalysis.a ScalarEvolution.cpp.o ${evolution} ${wrapped})
target_link_options(heddle_compiler_support INTERFACE ${evolution})
heddle_wrap_symbols(frontend frontend/sema_repairs.cpp)
heddle_wrap_symbols(x86 cpu/target/x86/machine_passes.cpp)

# No stage sees the architectures' folders. They join them only here.
function(heddle_add_compiler name)
  add_executable(${name} ${ARGN} ${CMAKE_CURRENT_BINARY_DIR}/compiler_runtime.o)
  target_link_libraries(${name} PRIVATE heddle_compiler_service heddle_compiler_all heddle_builtins
    lldELF lldCommon -l:libz.a -l:libzstd.a)
  target_link_options(${name} PRIVATE LINKER:--wrap=open,--undefined=__wrap_open)
  set_target_properties(${name} PROPERTIES
    LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/heddle)
endfunction()

heddle_add_compiler(heddle-compiler)
# The application's LD_LIBRARY_PATH may lead to older ones.
target_link_options(heddle-compiler PRIVATE -static-libstdc++ -static-libgcc)
# For the packages that run with any C library.
heddle_add_compiler(heddle-compiler-static EXCLUDE_FROM_ALL)
target_link_options(heddle-compiler-static PRIVATE -static -Qunused-arguments LINKER:--strip-all)
# On AArch64 the C library reaches only the first 32 KiB of the global offset table, which LLD does
# not check. Named first, its symbols get the first entries.
target_link_options(heddle-compiler-static PRIVATE -lc -lm)

# A string literal and not #embed, whose files ccache does not watch.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  frontend/prelude.cl frontend/rare_builtins.cl)
file(READ ${HEDDLE_LLVM_ROOT}/lib/clang/22/include/opencl-c-base.h base_header)
file(READ frontend/prelude.cl prelude)
file(READ frontend/rare_builtins.cl rare_builtins)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/prelude.inc
  CONTENT "R\"prelude(@base_header@\n@prelude@\n@rare_builtins@)prelude\"\n" @ONLY)
