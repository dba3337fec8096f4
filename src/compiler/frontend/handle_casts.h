// LLVM has no instruction that looks inside a `target("spirv.*")` handle, so these functions emit
// calls to a cast that lowering/link_builtins.cpp defines.
#pragma once

namespace llvm {
class IRBuilderBase;
class Module;
class Type;
class Value;
}  // namespace llvm

namespace heddle::compiler {

// Returns the handle's bits as an integer or a pointer.
llvm::Value* handleBits(llvm::IRBuilderBase& builder, llvm::Value* handle, llvm::Type* type);

// Clang compares two events or queues with `icmp`, which is not valid IR.
void repairHandleComparisons(llvm::Module& module);

}  // namespace heddle::compiler
