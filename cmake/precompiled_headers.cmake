# Most of the time of a cold build, and of clang-tidy, goes to reading the same system headers again.
# Only those are precompiled: the project's own are then still checked with each file.
set(standard_headers
  <algorithm> <array> <atomic> <chrono> <cmath> <filesystem> <functional> <map> <memory> <mutex>
  <optional> <random> <span> <sstream> <string> <thread> <vector>)

target_precompile_headers(heddle_compiler_support PRIVATE ${standard_headers} <flatbuffers/flatbuffers.h>
  <llvm/Analysis/LoopInfo.h> <llvm/IR/Dominators.h> <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h>
  <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/PatternMatch.h>
  <llvm/Transforms/Utils/Cloning.h>)
get_property(layers GLOBAL PROPERTY HEDDLE_COMPILER_LAYERS)
list(REMOVE_ITEM layers heddle_compiler_support)
foreach(layer IN LISTS layers)
  target_precompile_headers(${layer} REUSE_FROM heddle_compiler_support)
endforeach()


target_precompile_headers(heddle_os PRIVATE ${standard_headers} <flatbuffers/flatbuffers.h>)
foreach(layer IN ITEMS runtime cpu_check cpu api)
  target_precompile_headers(heddle_${layer} REUSE_FROM heddle_os)
endforeach()
target_precompile_headers(heddle_cli PRIVATE ${standard_headers} <fmt/format.h>
  <flatbuffers/flatbuffers.h>)
target_precompile_headers(heddle-bench PRIVATE ${standard_headers} <fmt/format.h>)
target_precompile_headers(heddle-differential PRIVATE ${standard_headers} <fmt/format.h>)

# These are mostly the parser of command lines, which takes far longer to optimize than to run.
set_source_files_properties(src/cli/main.cpp bench/harness/main.cpp tests/differential/main.cpp
  DIRECTORY src/cli bench tests/differential
  PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

get_property(programs GLOBAL PROPERTY HEDDLE_TEST_PROGRAMS)
foreach(program IN LISTS programs)
  target_precompile_headers(${program} PRIVATE ${standard_headers} <gmock/gmock.h>)
endforeach()
