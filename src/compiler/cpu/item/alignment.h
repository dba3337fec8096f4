#pragma once

#include <llvm/IR/IRBuilder.h>

#include "protocol/kernel_abi.h"

namespace heddle::compiler {

// Drops the alignment of ordinary accesses. A buffer in the application's own memory may start at
// any address, so no access may become an instruction that needs alignment.
void forgetAlignment(llvm::Function& function);

// A group's memory starts at a multiple of kMemoryAlignment, so a fixed offset can guarantee no
// more than that. A variable that needs more gets some slack, and is aligned at run time.
inline llvm::Align assuredPartOf(llvm::Align alignment) {
  return std::min(alignment, llvm::Align(protocol::kMemoryAlignment));
}

inline std::uint64_t slackFor(llvm::Align alignment) {
  return alignment.value() - assuredPartOf(alignment).value();
}

// `pointer` must already be aligned to assuredPartOf(alignment).
llvm::Value* alignUp(llvm::IRBuilder<>& builder, llvm::Value* pointer, llvm::Align alignment);

}  // namespace heddle::compiler
