#pragma once

#include <llvm/IR/IRBuilder.h>

namespace heddle::compiler {

// Hides from its user how a number of up to 64 bits, or a vector of them, was computed. Unlike a
// `freeze`, this lasts through all of LLVM's passes. It costs no instruction in a vector register.
inline void fence(llvm::Use& use) {
  llvm::IRBuilder<> builder(llvm::cast<llvm::Instruction>(use.getUser()));
  llvm::Type* type = use->getType();
  const bool isLong = type->getScalarSizeInBits() > 32;
  llvm::Type* reals = type->getWithNewType(isLong ? builder.getDoubleTy() : builder.getFloatTy());
  llvm::Type* bits = type->isIntOrIntVectorTy() ? type->getWithNewBitWidth(isLong ? 64 : 32) : type;

  llvm::Value* hidden = builder.CreateArithmeticFence(
      builder.CreateBitCast(builder.CreateZExtOrBitCast(use, bits), reals), reals);
  use = builder.CreateTruncOrBitCast(builder.CreateBitCast(hidden, bits), type);
}

}  // namespace heddle::compiler
