// Heddle's reader of kernel SPIR-V 1.0 to 1.6. It writes spir64 IR that calls OpenCL C's built-in
// functions, as Clang's does.
//
//   index, environment      split the module, and check that it is for this device
//   types, constants, variables, functions, entry_points      translate what it declares
//   body, families          translate the instructions within functions
//   operation               gives those their operands, checked, since no validator runs first
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace heddle::compiler::spirv {

struct Options {
  // The values of specialization constants, by their SpecId.
  std::map<std::uint32_t, std::span<const std::uint8_t>> specializations;
  // As with -g. Otherwise lines only serve reports.
  bool isForDebugger = false;
};

// The body is an ordinary function, which has the metadata of a kernel.
struct EntryPoint {
  std::string name;
  llvm::Function* body;
};

// Translates into the empty `module`. Throws InvalidInput if the bytes are malformed, and
// BuildError if they need what the device lacks.
std::vector<EntryPoint> read(std::span<const std::uint8_t> bytes, const Options& options,
                             llvm::Module& module);

}  // namespace heddle::compiler::spirv
