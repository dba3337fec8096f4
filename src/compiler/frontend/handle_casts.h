// LLVM has no instruction that looks inside a `target("spirv.*")` handle, so these call a cast that
// the built-in library's linker defines.
#pragma once

namespace llvm {
class IRBuilderBase;
class Module;
class Type;
class Value;
}  // namespace llvm

namespace heddle::compiler {

// The handle's bits as an integer or a pointer.
llvm::Value* handleBits(llvm::IRBuilderBase& builder, llvm::Value* handle, llvm::Type* type);

// Clang compares two events or queues with `icmp`, which is not valid IR.
void repairHandleComparisons(llvm::Module& module);

}  // namespace heddle::compiler
