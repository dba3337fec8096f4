#pragma once

#include <llvm/IR/IRBuilder.h>

#include "protocol/kernel_abi.h"

namespace heddle::compiler {

// Emits an invariant load at `offset` bytes into a block that never changes while the kernel runs,
// such as protocol::Launch or the arguments.
inline llvm::Value* readField(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* block,
                              std::uint64_t offset) {
  llvm::Value* address = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), block, offset);
  llvm::LoadInst* load = builder.CreateAlignedLoad(type, address, llvm::Align(1));
  load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                    llvm::MDNode::get(builder.getContext(), {}));
  return load;
}

}  // namespace heddle::compiler
