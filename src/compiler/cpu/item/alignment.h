#pragma once

#include <llvm/IR/IRBuilder.h>

#include "protocol/kernel_abi.h"

namespace heddle::compiler {

// The application's own memory may start anywhere, so no access to a buffer may become an
// instruction that needs alignment.
void forgetAlignment(llvm::Function& function);

// A group's memory starts at a multiple of kMemoryAlignment, so an offset can give no more than
// that. A variable that wants more gets some slack, and finds its start at run time.
inline llvm::Align assuredPartOf(llvm::Align alignment) {
  return std::min(alignment, llvm::Align(protocol::kMemoryAlignment));
}

inline std::uint64_t slackFor(llvm::Align alignment) {
  return alignment.value() - assuredPartOf(alignment).value();
}

// `pointer` has the assured part of `alignment`.
llvm::Value* alignUp(llvm::IRBuilder<>& builder, llvm::Value* pointer, llvm::Align alignment);

}  // namespace heddle::compiler
