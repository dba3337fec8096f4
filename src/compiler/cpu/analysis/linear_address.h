#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdint>

namespace llvm {
class Value;
}

namespace heddle::compiler {

// An address of the form `root + constant + sum(value * factor)` over `terms`, in bytes.
struct LinearAddress {
  llvm::Value* root = nullptr;
  llvm::SmallVector<std::pair<llvm::Value*, std::int64_t>> terms;
  std::int64_t constant = 0;
};

// Follows `pointer` back through GEPs and address space casts to the first value that `isRoot`
// accepts, or as far as possible. The terms are the GEPs' indices, not decomposed further.
LinearAddress splitAddress(llvm::Value* pointer, llvm::function_ref<bool(llvm::Value*)> isRoot);

// Whether `pointer` provably points into its buffer unless it is poison. LLVM reassociates sums of
// indices, so an intermediate pointer on the way to a valid address may point anywhere.
bool liesInBuffer(const llvm::Value* pointer);

// Like splitAddress, but also decomposes the indices and sorts the terms, so that neighbouring
// addresses differ only in their constants. With `modular`, only the low 32 bits of the result are
// right.
LinearAddress canonicalAddress(llvm::Value* pointer, bool modular);

}  // namespace heddle::compiler
