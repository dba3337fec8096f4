// Rearranges the elements of several vectors of one type.
#pragma once

#include "compiler/cpu/vectorize/packet_writer.h"

namespace heddle::compiler {

// Each index counts through all of `sources`, or is -1 for an element that nobody needs.
llvm::Value* pick(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> sources,
                  llvm::ArrayRef<int> indices);

// `length` elements from `first` on. Those that the vector does not have are poison.
llvm::Value* slice(llvm::IRBuilder<>& builder, llvm::Value* vector, unsigned first,
                   unsigned length);

// From vectors that hold records back to back, one vector for each field. Their number is that of
// the fields, and a power of two.
Values deinterleave(llvm::IRBuilder<>& builder, Values vectors);
Values interleave(llvm::IRBuilder<>& builder, Values vectors);

}  // namespace heddle::compiler
