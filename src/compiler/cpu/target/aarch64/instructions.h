// The instructions that Heddle picks itself. Each function takes whole registers: NEON's of 128
// bits, or SVE's if they are wider.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace heddle::compiler::aarch64 {

inline constexpr unsigned kNeonBits = 128;

// As Target::permuteWords. NEON picks from one, two or four registers, and SVE from one.
llvm::Value* permuteWords(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> registers,
                          llvm::Value* indices);

// Good to 16 bits.
llvm::Value* estimateRsqrt(llvm::IRBuilderBase& builder, llvm::Value* x);

// For each word, the sum of the products of its four bytes.
llvm::Value* dotBytes(llvm::IRBuilderBase& builder, llvm::Value* a, llvm::Value* b, bool isSigned);

}  // namespace heddle::compiler::aarch64
