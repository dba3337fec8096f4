// Build options that matter after the front end live in the IR, because variants and stored
// binaries are built again from the IR alone. Fast-math flags are on the instructions, and -g
// shows as debug information.
#pragma once

#include "protocol/messages_generated.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace heddle::compiler {

bool hasOption(const protocol::RequestT& request, std::string_view option);

// Call this on a module that was just made from source, SPIR-V or SPIR.
void recordOptions(llvm::Module& module, const protocol::RequestT& request);

// Sets the fast-math flags that Clang would have set, had the module been source.
void relaxArithmetic(llvm::Module& module, const protocol::RequestT& request);

// Marks the divisions and square roots of floats with the errors that OpenCL allows, as Clang does.
void allowRoundingErrors(llvm::Module& module, const protocol::RequestT& request);

// Whether any part of the program was built with -cl-opt-disable.
bool optimizationDisabled(const llvm::Module& module);

// Whether all of the program was built with -cl-unsafe-math-optimizations or -cl-fast-relaxed-math.
bool relaxedMath(const llvm::Module& module);

// Whether all of the program was built with -cl-denorms-are-zero, or an option that implies it.
bool flushesDenormals(const llvm::Module& module);

void allowNonUniformGroups(llvm::Module& module);
bool needsUniformGroups(const llvm::Function& kernel);

}  // namespace heddle::compiler
