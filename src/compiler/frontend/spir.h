// Reads SPIR 1.2, which is the bitcode of LLVM 3.2.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace heddle::compiler {

// Throws InvalidInput.
std::unique_ptr<llvm::Module> readSpir(llvm::StringRef bytes, llvm::LLVMContext& context);

}  // namespace heddle::compiler
