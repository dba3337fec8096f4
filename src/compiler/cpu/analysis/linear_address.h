#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdint>

namespace llvm {
class Value;
}

namespace heddle::compiler {

// root + constant + the sum of each term's value times its factor, in bytes.
struct LinearAddress {
  llvm::Value* root = nullptr;
  llvm::SmallVector<std::pair<llvm::Value*, std::int64_t>> terms;
  std::int64_t constant = 0;
};

// Follows `pointer` back to the first value that `isRoot` accepts, or as far as it goes. The terms
// are its indices as they stand.
LinearAddress splitAddress(llvm::Value* pointer, llvm::function_ref<bool(llvm::Value*)> isRoot);

// On a parameter: it may lie outside its buffer.
inline constexpr const char* kMayStrayAttribute = "heddle-may-stray";

// Whether `pointer` surely lies in its buffer wherever it is not poison. LLVM regroups sums of
// indices, and a step on the way to an address may then lie anywhere.
bool liesInBuffer(const llvm::Value* pointer);

// Takes the terms apart as well, and orders them so that neighbouring addresses get equal ones.
// With `modular`, the result is right only in its low 32 bits.
LinearAddress canonicalAddress(llvm::Value* pointer, bool modular);

}  // namespace heddle::compiler
