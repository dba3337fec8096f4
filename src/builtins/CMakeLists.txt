# Each source becomes one member of an archive of bitcode, and the compiler loads only the members
# that a program uses. The folding thresholds turn conditional expressions into selects.
file(GLOB sources CONFIGURE_DEPENDS *.cl nvptx/*.cl)
set(tools ${HEDDLE_LLVM_ROOT}/bin)

foreach(source IN LISTS sources)
  cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE name)
  string(MAKE_C_IDENTIFIER ${name} name)
  add_custom_command(
    OUTPUT ${name}.bc
    COMMAND ${tools}/clang --target=spir64 -cl-std=CL3.0 -O2 -ffp-contract=off -fno-strict-aliasing
            -fno-vectorize -fno-slp-vectorize -cl-fp32-correctly-rounded-divide-sqrt
            -mllvm -phi-node-folding-threshold=32 -mllvm -two-entry-phi-node-folding-threshold=64
            -Wall -Werror -I${PROJECT_SOURCE_DIR}/src -I${CMAKE_CURRENT_SOURCE_DIR} -MD -MF ${name}.d
            -emit-llvm -c ${source} -o ${name}.bc
    DEPENDS ${source}
    DEPFILE ${name}.d
    VERBATIM)
  list(APPEND members ${name}.bc)
endforeach()

add_custom_command(
  OUTPUT archive.o
  COMMAND ${CMAKE_COMMAND} -E rm -f builtins.a
  COMMAND ${tools}/llvm-ar rcs builtins.a ${members}
  COMMAND ${tools}/clang --target=${CMAKE_SYSTEM_PROCESSOR}-linux-gnu -c
          ${CMAKE_CURRENT_SOURCE_DIR}/archive.s -o archive.o
  BYPRODUCTS builtins.a
  DEPENDS archive.s ${members}
  VERBATIM)

add_library(heddle_builtins STATIC ${CMAKE_CURRENT_BINARY_DIR}/archive.o)
set_target_properties(heddle_builtins PROPERTIES LINKER_LANGUAGE CXX)
