cmake_minimum_required(VERSION 3.25)
project(Heddle VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
add_link_options(-fuse-ld=lld)
# The host's arithmetic is then the same on every architecture.
add_compile_options(-fsigned-char -ffp-contract=off)

# The values of HEDDLE_CPU are listed from the widest down.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(HEDDLE_ARCHITECTURE aarch64)
  set(HEDDLE_INSTRUCTION_SETS sve neon)
else()
  set(HEDDLE_ARCHITECTURE x86)
  set(HEDDLE_INSTRUCTION_SETS avx512 avx2 sse4.2)
endif()

# The build tree has the layout of an installation, so the library finds its compiler the same way
# in both: lib/libheddle.so and lib/heddle/heddle-compiler.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

set(HEDDLE_LLVM_ROOT /usr/lib/llvm-22 CACHE PATH "Where LLVM, Clang and LLD 22 are installed")

include(cmake/layers.cmake)
include(cmake/spirv_names.cmake)
heddle_write_spirv_names(${PROJECT_BINARY_DIR}/generated/spirv_names.inc)
enable_testing()

# A sanitized build has only the library and its tests, and borrows the compiler of the ordinary
# build, in whose folder it lives.
set(HEDDLE_SANITIZERS "" CACHE STRING "What to pass to -fsanitize=")
if(HEDDLE_SANITIZERS)
  add_compile_options(-fsanitize=${HEDDLE_SANITIZERS} -fno-sanitize-recover=all -O1 -g1)
  add_link_options(-fsanitize=${HEDDLE_SANITIZERS})
  file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  file(CREATE_LINK ../../lib/heddle ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/heddle SYMBOLIC)
  # Few large files build in a fraction of the time.
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 32)
endif()

# For the layers of libheddle.so.
add_library(heddle_library_options INTERFACE)
# runtime/error.cpp compiles fmt for all of them.
target_compile_options(heddle_library_options INTERFACE -UFMT_HEADER_ONLY -ffunction-sections)
# Otherwise the C library allocates a thread's variables at their first use, and ends the process if
# it cannot. This reserves them with the thread, and the C++ runtime's too.
target_compile_options(heddle_library_options INTERFACE -ftls-model=initial-exec)
# A small launch is some fifty short calls between files, and takes a sixth longer without this.
if(NOT HEDDLE_SANITIZERS)
  target_compile_options(heddle_library_options INTERFACE -flto)
endif()

add_subdirectory(src/os)
add_subdirectory(src/protocol)
add_subdirectory(src/runtime)
add_subdirectory(src/devices/cpu)
add_subdirectory(src/devices/cuda)
add_subdirectory(src/api)

option(HEDDLE_PORTABLE "Only what depends on the C library, as scripts/package builds it again" OFF)
if(HEDDLE_PORTABLE)
  add_subdirectory(src/cli)
  return()
endif()

if(NOT HEDDLE_SANITIZERS)
  add_subdirectory(src/builtins)
  add_subdirectory(src/compiler)
  add_subdirectory(src/cli)
  add_subdirectory(examples)
  add_subdirectory(bench)
  add_subdirectory(packaging)
endif()
add_subdirectory(tests)

option(HEDDLE_PRECOMPILED_HEADERS "A faster cold build, which ccache cannot keep" OFF)
if(HEDDLE_PRECOMPILED_HEADERS)
  include(cmake/precompiled_headers.cmake)
endif()
