// Shuffles that rearrange the elements of several vectors of one type.
#pragma once

#include "compiler/cpu/vectorize/packet_writer.h"

namespace heddle::compiler {

// Shuffles any number of vectors. Each index refers to the concatenation of `sources`, or is -1 for
// an unused element.
llvm::Value* pick(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> sources,
                  llvm::ArrayRef<int> indices);

// Returns `length` elements, starting at `first`. Those past the end of `vector` are poison.
llvm::Value* slice(llvm::IRBuilder<>& builder, llvm::Value* vector, unsigned first,
                   unsigned length);

// These convert vectors of consecutive records to one vector per field, and back. The number of
// vectors must equal the number of fields, and be a power of two.
Values deinterleave(llvm::IRBuilder<>& builder, Values vectors);
Values interleave(llvm::IRBuilder<>& builder, Values vectors);

}  // namespace heddle::compiler
