// Lays out the values that a packet saves in its memory across barriers.
#pragma once

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/MapVector.h>

#include <cstdint>

namespace llvm {
class Instruction;
}

namespace heddle::compiler {

class Optimizations;

// Maps each value to the set of barriers that it is live across.
using SavedValues = llvm::MapVector<llvm::Instruction*, llvm::BitVector>;

// Returns each value's offset. The values are placed from `memorySize` on, and that size is
// increased to cover them.
//
// slot-coalescing: a phi shares its slot with its inputs, so a region that does not change an
// accumulator need not copy it. A slot is written when its packet reaches a barrier and read when
// the packet resumes, so sharing is safe unless two of the values are live across the same barrier.
llvm::DenseMap<llvm::Instruction*, std::uint64_t> placeSavedValues(const SavedValues& values,
                                                                   std::uint64_t& memorySize,
                                                                   Optimizations& optimizations);

}  // namespace heddle::compiler
