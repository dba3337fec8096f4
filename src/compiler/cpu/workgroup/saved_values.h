// Lays out the values that a pass keeps in its memory across barriers.
#pragma once

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/MapVector.h>

#include <cstdint>

namespace llvm {
class Instruction;
}

namespace heddle::compiler {

class Optimizations;

// For each value, a bit for each barrier that it crosses.
using SavedValues = llvm::MapVector<llvm::Instruction*, llvm::BitVector>;

// Returns each one's offset, past `memorySize`, which grows.
//
// slot-coalescing: a phi shares its place with its inputs, so a region that only hands a sum on
// need not touch it. A place is written as its pass reaches a barrier and read as it leaves, so
// that is safe unless two of the values cross the same barrier.
llvm::DenseMap<llvm::Instruction*, std::uint64_t> placeSavedValues(const SavedValues& values,
                                                                   std::uint64_t& memorySize,
                                                                   Optimizations& optimizations);

}  // namespace heddle::compiler
