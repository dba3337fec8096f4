// SPIR, and what the SPIR-V reader makes, are LLVM IR but not quite as Clang 22 writes it.
#pragma once

#include <string>

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace heddle::compiler {

void setClangsTarget(llvm::Module& module);

// Adds a kernel with Clang's signature that calls `body`, and takes its metadata. Handle parameters
// are recognized by `kernel_arg_base_type` and `kernel_arg_type_qual`. Inside functions, handles
// stay pointers or integers, which linkBuiltins accepts. Whatever had the name gives it up.
void defineKernel(llvm::Function& body, const std::string& name);

// Before linking: a variable or function of `library` gives up its name to a kernel of `user`,
// unless that kernel is itself a function of that name for the linker.
void makeWayForKernels(llvm::Module& library, const llvm::Module& user);

// After linking, a call that names a kernel is one of whatever gave up that name to it.
void callBodiesOfKernels(llvm::Module& program);

// LLVM takes a `byval` pointer to be private. Where it is generic, the callee makes the copy.
// Throws InvalidInput for any other memory, which has no room for a copy.
void copyGenericArguments(llvm::Module& module);

// Gives a SPIR module Clang's target, conventions and kernel signatures. Throws InvalidInput.
void adoptForeignModule(llvm::Module& module);

}  // namespace heddle::compiler
