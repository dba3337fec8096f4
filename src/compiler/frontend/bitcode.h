#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace heddle::compiler {

// Throws InvalidInput.
std::unique_ptr<llvm::Module> readBitcode(llvm::StringRef bytes, llvm::LLVMContext& context);

std::vector<std::uint8_t> writeBitcode(const llvm::Module& module);

// Throws InvalidInput unless the module is well-formed.
void requireValid(const llvm::Module& module);

}  // namespace heddle::compiler
